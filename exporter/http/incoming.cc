#include "exporter/http/incoming.h"

#include <civetweb.h>

#include "exporter/http/quirks.h"

namespace heartwatch {
namespace {

constexpr size_t kDiscardedAtATime = 64 << 10;
constexpr size_t kMostDiscarded = 32 << 20;
constexpr Duration kDiscardTime = 2s;

}  // namespace

RequestHead Incoming::ReadHead() {
  const mg_request_info& info = *mg_get_request_info(connection_);
  RequestHead head;
  head.method = info.request_method;
  head.path = info.local_uri_raw;
  if (info.query_string != nullptr) head.query = info.query_string;
  head.peer = info.remote_addr;
  for (const mg_header& header :
       std::span(info.http_headers, static_cast<size_t>(info.num_headers))) {
    head.headers.emplace_back(header.name, header.value);
  }
  head.body_length = info.content_length;
  chunked_ = head.body_length < 0 && !head.Header("Transfer-Encoding").empty();
  readable_ = head.has_body = head.body_length > 0 || chunked_;
  http11_ = std::string_view(info.http_version) != "1.0";
  awaits_continue_ = http11_ && !head.Header("Expect").empty();
  quirks::NoteDroppedHeaders(head);
  return head;
}

std::optional<RequestHead> Incoming::BrokenHead() const {
  const mg_request_info* info = mg_get_request_info(connection_);
  if (info == nullptr || info->request_uri == nullptr) return std::nullopt;
  const std::string_view target = info->request_uri;
  RequestHead head;
  head.path = target.substr(0, target.find_first_of("? \r\n"));
  head.peer = info->remote_addr;
  return head;
}

absl::StatusOr<size_t> Incoming::Read(std::span<char> into, Duration patience) {
  if (std::exchange(awaits_continue_, false))
    mg_printf(connection_, "HTTP/1.1 100 Continue\r\n\r\n");
  deadline_ = AwakeClock::now() + patience;
  const int count = readable_ ? mg_read(connection_, into.data(), into.size()) : -1;
  deadline_ = AwakeTime::max();
  absl::Status read = quirks::CheckRead(count, into.size(), chunked_);
  readable_ = read.ok();
  if (!readable_) return read;
  return static_cast<size_t>(count);
}

void Incoming::DiscardBody() {
  if (!readable_ || awaits_continue_) return;
  std::string sink(kDiscardedAtATime, '\0');
  deadline_ = AwakeClock::now() + kDiscardTime;
  for (size_t total = 0; total < kMostDiscarded && AwakeClock::now() < deadline_.load();) {
    const int count = mg_read(connection_, sink.data(), sink.size());
    if (count < std::ssize(sink)) break;
    total += sink.size();
  }
  deadline_ = AwakeTime::max();
}

}  // namespace heartwatch
