#include "exporter/cluster/forwarder.h"

#include <fmt/core.h>

#include <utility>

#include "evaluator/base/names.h"
#include "evaluator/base/text.h"
#include "evaluator/notify/curl.h"

namespace heartwatch {
namespace {

// Each idle connection holds one of the leader's threads.
constexpr size_t kMostIdle = 64;

// Passing a request on adds its mark, and up to three headers about the body.
constexpr size_t kMostHeaders = RequestHead::kMostHeaders - 4;

constexpr size_t kPieceBytes = 16 << 10;
constexpr Duration kForwardTimeout = 10min;

// Whether the header is about one connection, rather than about the message.
bool IsFraming(std::string_view name) {
  return Contains(Names("connection", "content-length", "expect", "keep-alive", "te", "trailer",
                        "transfer-encoding", "upgrade"),
                  Lower(name));
}

// A name with nothing after its colon takes away a header that libcurl would add.
std::vector<std::string> HeadersToPass(const Request& request) {
  std::vector<std::string> lines{fmt::format("{}: 1", Forwarder::kHeader)};
  for (const auto& [name, value] : request.headers()) {
    if (!IsFraming(name))
      lines.push_back(fmt::format("{}{}{}", name, value.empty() ? ";" : ": ", value));
  }
  for (const char* name : {"Accept", "Content-Type", "Host"}) {
    if (request.Header(name).empty()) lines.push_back(fmt::format("{}:", name));
  }
  return lines;
}

}  // namespace

// One request and its answer. A HEAD goes as a GET, whose body the server leaves out.
class Forwarder::ForwardedRequest {
 public:
  ForwardedRequest(Forwarder& forwarder, Request& request, const std::string& url)
      : forwarder_(forwarder),
        request_(request),
        easy_(NewTransfer("http", url, "", kForwardTimeout)) {
    CURL* curl = easy_.get();
    std::string target(request.raw_path());
    if (!request.raw_query().empty()) target.append("?").append(request.raw_query());
    const std::string method(request.method() == "HEAD" ? "GET" : request.method());
    std::vector<std::string> lines = HeadersToPass(request);
    AttachBody(lines);
    headers_ = ListOf(lines);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, target.c_str());
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, 20L);  // The server closes them after 30 s.
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &OnHeader);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, this);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &OnBody);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    if (const MutexLock lock(forwarder.mutex_); !forwarder.idle_.empty()) {
      multi_ = forwarder.idle_.back();
      forwarder.idle_.pop_back();
    }
    if (multi_ == nullptr) multi_ = curl_multi_init();
    curl_multi_add_handle(multi_, curl);
  }

  ForwardedRequest(const ForwardedRequest&) = delete;
  ForwardedRequest& operator=(const ForwardedRequest&) = delete;

  ~ForwardedRequest() {
    curl_multi_remove_handle(multi_, easy_.get());
    if (const MutexLock lock(forwarder_.mutex_); forwarder_.idle_.size() < kMostIdle) {
      forwarder_.idle_.push_back(std::exchange(multi_, nullptr));
    }
    if (multi_ != nullptr) curl_multi_cleanup(multi_);
  }

  // The next piece of the answer's body, which is all that is left if the transfer has ended.
  std::string Receive(const std::function<bool()>& worth_waiting) {
    while (true) {
      int count = 0;
      curl_multi_perform(multi_, &count);
      if (const CURLMsg* ended = curl_multi_info_read(multi_, &count)) result_ = ended->data.result;
      if (!result_ && !worth_waiting()) result_ = CURLE_OPERATION_TIMEDOUT;
      if (result_ || body_.size() >= kPieceBytes) return std::exchange(body_, {});
      curl_multi_poll(multi_, nullptr, 0, 100, nullptr);
    }
  }

  [[nodiscard]] long Info(CURLINFO what) const {
    long value = 0;
    curl_easy_getinfo(easy_.get(), what, &value);
    return value;
  }

  [[nodiscard]] bool ended() const { return result_.has_value(); }
  [[nodiscard]] bool failed() const { return result_.value_or(CURLE_OK) != CURLE_OK; }
  [[nodiscard]] const std::string& answer_headers() const { return answer_headers_; }
  [[nodiscard]] const absl::Status& client_error() const { return client_error_; }

  // Whether the request could be sent again.
  [[nodiscard]] bool repeatable() const { return repeatable_; }

 private:
  // A short body is read first. A longer one waits for the leader's 100 Continue, as the leader may
  // refuse it unread. A body that breaks off is passed on as broken off, since a failure that it
  // reports still counts.
  void AttachBody(std::vector<std::string>& lines) {
    CURL* curl = easy_.get();
    const int64_t length = request_.body_length();
    const bool is_short = length >= 0 && std::cmp_less_equal(length, Request::kPeekedBytes);
    const std::string_view body = is_short ? request_.PeekBody().value_or("") : "";
    lines.emplace_back(request_.HasUnreadBody() ? "Expect: 100-continue" : "Expect:");
    if (request_.HasUnreadBody()) {
      curl_easy_setopt(curl, CURLOPT_POST, 1L);
      curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t{length});
      curl_easy_setopt(curl, CURLOPT_EXPECT_100_TIMEOUT_MS, kForwardTimeout.count());
      curl_easy_setopt(curl, CURLOPT_READFUNCTION, &OnWantsBody);
      curl_easy_setopt(curl, CURLOPT_READDATA, this);
    } else if (!body.empty()) {
      curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, std::ssize(body));
      curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
    }
  }

  static size_t OnWantsBody(char* data, size_t /*one*/, size_t room, ForwardedRequest* self) {
    if (self->unsent_.empty() && self->request_.HasUnreadBody()) {
      self->client_error_ = self->request_.ReadMore(self->unsent_, kPieceBytes);
      if (!self->client_error_.ok()) return CURL_READFUNC_ABORT;
      self->repeatable_ = false;
    }
    const size_t size = self->unsent_.copy(data, room);
    self->unsent_.erase(0, size);
    return size;
  }

  static size_t OnHeader(char* data, size_t /*one*/, size_t size, ForwardedRequest* self) {
    const std::string_view line(data, size);
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos && !IsFraming(line.substr(0, colon)))
      self->answer_headers_ += line;
    return size;
  }

  static size_t OnBody(char* data, size_t /*one*/, size_t size, ForwardedRequest* self) {
    self->body_.append(data, size);
    return size;
  }

  Forwarder& forwarder_;
  Request& request_;
  CurlList headers_;
  CurlHandle easy_;
  CURLM* multi_ = nullptr;

  std::string unsent_;
  bool repeatable_ = true;
  absl::Status client_error_;

  std::string answer_headers_;
  std::string body_;
  std::optional<CURLcode> result_;
};

Forwarder::Forwarder() { InitialiseCurl(); }

Forwarder::~Forwarder() {
  for (void* multi : idle_) curl_multi_cleanup(multi);
}

std::optional<absl::StatusOr<Response>> Forwarder::Pass(
    Request& request, const std::string& url, const std::function<bool()>& worth_waiting) {
  if (request.headers().size() > kMostHeaders) {
    return absl::InvalidArgumentError(
        fmt::format("a request that is passed to the leader may have {} headers", kMostHeaders));
  }
  const auto forwarded = std::make_shared<ForwardedRequest>(*this, request, url);
  std::string start = forwarded->Receive(worth_waiting);
  if (!forwarded->client_error().ok()) return forwarded->client_error();
  const bool untaken = forwarded->Info(CURLINFO_REQUEST_SIZE) == 0 ||
                       forwarded->answer_headers().find(kUntakenHeader) != std::string::npos;
  if (untaken && forwarded->repeatable()) return std::nullopt;
  if (forwarded->failed()) return absl::UnavailableError("the leader did not answer");

  Response response(static_cast<int>(forwarded->Info(CURLINFO_RESPONSE_CODE)), "");
  response.relayed = true;
  response.headers = forwarded->answer_headers();
  if (forwarded->ended()) {
    response.body = std::move(start);
    return response;
  }
  response.stream = [forwarded, start = std::move(start), worth_waiting](const Sink& sink) {
    for (bool open = sink(start); open && !forwarded->ended();)
      open = sink(forwarded->Receive(worth_waiting));
    if (forwarded->failed()) throw BrokenOff();
  };
  return response;
}

}  // namespace heartwatch
