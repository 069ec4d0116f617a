#include "evaluator/notify/http_client.h"

#include <curl/curl.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr Duration kConnectTimeout = 10s;
constexpr size_t kMaxHeaders = 200;

CURLM* NewMulti() {
  static const CURLcode kInitialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  return kInitialised == CURLE_OK ? curl_multi_init() : throw std::runtime_error("libcurl failed");
}

}  // namespace

struct HttpClient::Transfer {
  HttpRequest request;
  std::function<void(HttpAnswer)> done;
  HttpAnswer answer;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr,
                                                                      &curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), &curl_easy_cleanup};

  // Taking nothing ends the transfer, so an answer without end costs nothing.
  static size_t OnBody(char* data, size_t /*one*/, size_t size, Transfer* self) {
    if (self->answer.body.size() > self->request.max_answer_bytes) return 0;
    self->answer.body.append(data, size);
    return size;
  }

  static size_t OnHeader(char* data, size_t /*one*/, size_t size, Transfer* self) {
    const std::string_view line(data, size);
    if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      self->answer.headers[Lower(line.substr(0, colon))] = Trim(line.substr(colon + 1));
    }
    return ++self->header_lines > kMaxHeaders ? 0 : size;
  }

  void Prepare() {
    CURL* curl = easy.get();
    request.headers.emplace_back("Expect:");
    for (const std::string& header : request.headers) {
      headers.reset(curl_slist_append(headers.release(), header.c_str()));
    }
    curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "heartwatch/" HEARTWATCH_VERSION);
    if (request.method == "POST") {
      curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, std::ssize(request.body));
      curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
    } else {
      curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    }
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, request.follow_redirects ? 1L : 0L);
    curl_easy_setopt(curl, CURLOPT_POSTREDIR, long{CURL_REDIR_POST_ALL});
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 3L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);  // Never wait for a hung DNS lookup to end.
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, kConnectTimeout.count());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, request.timeout.count());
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
    if (message->data.result != CURLE_OK) answer.error = curl_easy_strerror(message->data.result);
    curl_easy_getinfo(transfer->easy.get(), CURLINFO_RESPONSE_CODE, &answer.status);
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
