#include "evaluator/notify/http_client.h"

#include "evaluator/base/text.h"
#include "evaluator/notify/curl.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxHeaders = 200;

CURLM* NewMulti() {
  InitialiseCurl();
  return curl_multi_init();
}

}  // namespace

struct HttpClient::Transfer {
  HttpRequest request;
  std::function<void(HttpAnswer)> done;
  HttpAnswer answer;
  CurlList headers;
  CurlHandle easy;

  // Returning 0 ends the transfer, which bounds the cost of an endless answer.
  static size_t OnBody(char* data, size_t /*one*/, size_t size, Transfer* self) {
    if (self->request.stream) {
      curl_easy_getinfo(self->easy.get(), CURLINFO_RESPONSE_CODE, &self->answer.status);
      if (self->answer.status == 200) return self->request.stream({data, size}) ? size : 0;
    }
    if (self->answer.body.size() > self->request.max_answer_bytes) return 0;
    self->answer.body.append(data, size);
    return size;
  }

  static size_t OnHeader(char* data, size_t /*one*/, size_t size, Transfer* self) {
    const std::string_view line(data, size);
    if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      self->answer.headers[Lower(line.substr(0, colon))] = Trim(line.substr(colon + 1));
    }
    if (Trim(line).empty() && self->request.stream) OnBody(data, 1, 0, self);
    return ++self->header_lines > kMaxHeaders ? 0 : size;
  }

  void Prepare() {
    easy = NewTransfer("http", request.url, request.authorities, request.timeout);
    CURL* curl = easy.get();
    request.headers.emplace_back("Expect:");
    headers = ListOf(request.headers);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    if (request.direct) curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (request.compressed) curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "heartwatch/" HEARTWATCH_VERSION);
    if (request.method != "GET" && request.method != "DELETE") {
      curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, std::ssize(request.body));
      curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, request.follow_redirects ? 1L : 0L);
    curl_easy_setopt(curl, CURLOPT_POSTREDIR, long{CURL_REDIR_POST_ALL});
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 3L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &OnBody);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &OnHeader);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, this);
  }

  size_t header_lines = 0;
};

HttpClient::HttpClient() : multi_(NewMulti()) {}

HttpClient::~HttpClient() {
  for (const auto& [easy, transfer] : transfers_) curl_multi_remove_handle(multi_, easy);
  transfers_.clear();
  curl_multi_cleanup(multi_);
}

void HttpClient::Start(HttpRequest request, std::function<void(HttpAnswer)> done) {
  auto transfer = std::make_unique<Transfer>();
  transfer->request = std::move(request);
  transfer->done = std::move(done);
  transfer->Prepare();
  CURL* easy = transfer->easy.get();
  transfers_[easy] = std::move(transfer);
  curl_multi_add_handle(multi_, easy);
}

bool HttpClient::Step() {
  int count = 0;
  curl_multi_perform(multi_, &count);
  bool any_ended = false;
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    const auto transfer = std::move(transfers_.extract(message->easy_handle).mapped());
    HttpAnswer& answer = transfer->answer;
    if (message->data.result != CURLE_OK) answer.error = ErrorText(message->data.result);
    curl_easy_getinfo(transfer->easy.get(), CURLINFO_RESPONSE_CODE, &answer.status);
    long sent_bytes = 0;
    curl_easy_getinfo(transfer->easy.get(), CURLINFO_REQUEST_SIZE, &sent_bytes);
    answer.sent = sent_bytes > 0;
    long system_error = 0;
    curl_easy_getinfo(transfer->easy.get(), CURLINFO_OS_ERRNO, &system_error);
    answer.refused = message->data.result == CURLE_COULDNT_CONNECT && system_error == ECONNREFUSED;
    if (answer.status < 200) answer.status = 0;
    curl_multi_remove_handle(multi_, transfer->easy.get());
    transfer->done(std::move(answer));
    any_ended = true;
  }
  return any_ended;
}

void HttpClient::Poll(Duration longest) {
  if (Step()) return;
  curl_multi_poll(multi_, nullptr, 0, static_cast<int>(longest.count()), nullptr);
  Step();
}

void HttpClient::Wake() { curl_multi_wakeup(multi_); }

HttpAnswer HttpClient::Fetch(HttpRequest request) {
  std::optional<HttpAnswer> answer;
  Start(std::move(request), [&](HttpAnswer given) { answer = std::move(given); });
  while (!answer) Poll(1s);
  return *std::move(answer);
}

}  // namespace heartwatch
