#include "exporter/kubernetes/api_server.h"

#include <fmt/core.h>

#include <random>
#include <thread>

#include "evaluator/base/crypto.h"
#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "exporter/kubernetes/faults.h"
#include "exporter/kubernetes/json.h"
#include "exporter/runtime/log.h"

namespace heartwatch::kubernetes {
namespace {

constexpr int kGone = 410;
constexpr int kPageSize = 250;
constexpr size_t kLargestAnswer = 128 << 20;
constexpr Duration kPageTimeout = 70s;  // The API server's own is a minute.
constexpr Duration kProbeEvery = 5s;
constexpr Duration kProbeTimeout = 10s;
constexpr Duration kShortestWatch = 2min;
constexpr Duration kFirstBackOff = 500ms;
constexpr Duration kLongestBackOff = 30s;
constexpr Duration kSteadyAfter = 2min;

// From `least` to twice that, so that watchers do not keep step.
Duration Jittered(Duration least) {
  std::random_device random;
  return least + Duration(std::uniform_int_distribution<int64_t>(0, least.count())(random));
}

std::string PathOf(Resource resource, const std::string& space, const std::string& selector) {
  const bool batch = resource == Resource::kCronJob || resource == Resource::kJob;
  const char* group = batch ? "apis/batch" : "apis/apps";
  // Jobs and Pods need not have their owner's labels.
  const bool selects = BecomesAgent(resource) && !selector.empty();
  return fmt::format("/{}/v1/{}{}s?{}", resource == Resource::kPod ? "api" : group,
                     space.empty() ? "" : "namespaces/" + space + "/", Name(resource),
                     selects ? "labelSelector=" + PercentEncode(selector) + "&" : "");
}

std::string CauseOf(const HttpAnswer& answer) {
  if (!answer.error.empty()) return answer.error;
  const std::string said = Shorten(OneLine(TextIn(answer.body, "/message")), 400);
  return fmt::format("{} (HTTP {})", said.empty() ? "unexpected answer" : said, answer.status);
}

}  // namespace

absl::StatusOr<HttpRequest> RequestFor(const Options& options, const std::string& path) {
  HttpRequest request{"GET", options.server + path, {"Accept: application/json"}, ""};
  request.max_answer_bytes = kLargestAnswer;
  if (!options.token_file.empty()) {
    const absl::StatusOr<std::string> token = ReadFile(options.token_file, 64 << 10);
    if (!token.ok()) return Explained("--kube-token-file", token.status());
    request.headers.push_back("Authorization: Bearer " + OneLine(WithoutByteOrderMark(*token)));
  }
  if (!options.ca_file.empty()) {
    absl::StatusOr<std::string> authorities = ReadCertificates(options.ca_file);
    if (!authorities.ok()) return Explained("--ca-file", authorities.status());
    request.authorities = *std::move(authorities);
  }
  return request;
}

ApiServer::ApiServer(const Options& options, Cluster& cluster)
    : options_(options), cluster_(cluster) {
  const std::vector<std::string> all{""};
  for (const std::string& space : options.namespaces.empty() ? all : options.namespaces) {
    for (size_t index = 0; index < kNames<Resource>.size(); ++index) {
      const auto resource = static_cast<Resource>(index);
      feeds_.push_back({resource, space, PathOf(resource, space, options.selector)});
    }
  }
}

bool ApiServer::InSight() const { return !failed_ && std::ranges::all_of(feeds_, &Feed::listed); }

void ApiServer::Follow(Duration length) {
  const SteadyTime until = SteadyClock::now() + length;
  if (SteadyClock::now() >= probe_at_) Probe();
  do {
    for (Feed& feed : feeds_) Advance(feed);
    if (failed_) {
      http_.reset();
      return std::this_thread::sleep_until(until);
    }
    http_->Poll(std::max(std::chrono::ceil<Duration>(until - SteadyClock::now()), 0ms));
  } while (SteadyClock::now() < until);
  if (InSight() && !std::exchange(trouble_, "").empty()) LogInfo("the cluster is in sight again");
}

// A watch of a server that hangs, or whose etcd has died, looks like a quiet cluster.
void ApiServer::Probe() {
  if (std::exchange(failed_, false)) {
    http_ = std::make_unique<HttpClient>();
    for (Feed& feed : feeds_) feed = {feed.resource, feed.space, feed.path};
  }
  absl::StatusOr<HttpRequest> request = RequestFor(options_, "/api/v1/namespaces/kube-system");
  if (!request.ok()) return Fail(Cause(request.status()));
  request->timeout = kProbeTimeout;
  const HttpAnswer answer = http_->Fetch(*std::move(request));
  if (!answer.error.empty() || (!answer.ok() && answer.status != 403)) return Fail(CauseOf(answer));
  identity_ = TextIn(answer.body, "/metadata/uid");
  if (!failed_) probe_at_ = SteadyClock::now() + kProbeEvery;
}

void ApiServer::Advance(Feed& feed) {
  // A watch that ends at once must not make a busy loop.
  if (failed_ || feed.busy || SteadyClock::now() < feed.watched_at + 1s) return;
  const Duration lasts = feed.listed ? Jittered(kShortestWatch) : 0s;
  absl::StatusOr<HttpRequest> request = RequestFor(
      options_,
      feed.listed
          ? fmt::format("{}watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                        feed.path, lasts / 1s, PercentEncode(feed.version))
          : fmt::format("{}limit={}&continue={}", feed.path, kPageSize,
                        PercentEncode(feed.next_page)));
  if (!request.ok()) return Fail(Cause(request.status()));
  feed.busy = true;
  request->timeout = feed.listed ? lasts + kProbeTimeout : kPageTimeout;
  if (feed.listed) {
    feed.watched_at = SteadyClock::now();
    feed.partial_line.clear();
    request->stream = [this, &feed](std::string_view bytes) { return OnStream(feed, bytes); };
  } else if (feed.next_page.empty()) {
    ++lists_;
    cluster_.BeginList(feed.resource, feed.space);
  }
  http_->Start(*std::move(request), [this, &feed, watch = feed.listed](const HttpAnswer& answer) {
    feed.busy = false;
    if (answer.status == kGone) return feed.Expire();
    // However a stream ends, the next takes up from its last event.
    if (watch ? !answer.ok() : !TakePage(feed, answer)) Fail(CauseOf(answer));
  });
}

bool ApiServer::TakePage(Feed& feed, const HttpAnswer& answer) {
  simdjson::dom::parser parser;  // Its own, so that the room for a page is not kept.
  Element page;
  // Any other JSON would read as a cluster from which everything has been deleted.
  if (!answer.ok() || parser.parse(answer.body).get(page) != simdjson::SUCCESS ||
      !TextOf(page, "/kind").ends_with("List")) {
    return false;
  }
  for (const Element item : ItemsAt(page, "/items")) cluster_.Put(feed.resource, item);
  feed.version = TextOf(page, "/metadata/resourceVersion");
  feed.next_page = TextOf(page, "/metadata/continue");
  feed.listed = feed.next_page.empty();
  if (feed.listed) cluster_.EndList(feed.resource, feed.space);
  return true;
}

bool ApiServer::OnStream(Feed& feed, std::string_view bytes) {
  for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    const std::string line = std::exchange(feed.partial_line, "").append(bytes.substr(0, end));
    bytes.remove_prefix(end + 1);
    if (!Trim(line).empty() && !OnEvent(feed, line)) return false;
  }
  if (feed.partial_line.append(bytes).size() > kLargestAnswer) Fail("an event without end");
  return !failed_;
}

bool ApiServer::OnEvent(Feed& feed, const std::string& line) {
  Element event;
  Element object;
  if (parser_.parse(line).get(event) != simdjson::SUCCESS ||
      event["object"].get(object) != simdjson::SUCCESS) {
    Fail("an event that cannot be read");
    return false;
  }
  const std::string type = TextOf(event, "/type");
  if (type == "ERROR") {
    if (NumberAt(object, "/code") == kGone) {
      feed.Expire();
    } else {
      Fail(ReasonAndMessage(object));
    }
    return false;
  }
  if (type == "ADDED" || type == "MODIFIED") cluster_.Put(feed.resource, object);
  if (type == "DELETED") cluster_.Remove(feed.resource, object);
  feed.version = TextOf(object, "/metadata/resourceVersion");
  return true;
}

void ApiServer::Fail(const std::string& cause) {
  if (std::exchange(failed_, true)) return;
  const SteadyTime now = SteadyClock::now();
  const bool again = now < std::exchange(failed_at_, now) + kSteadyAfter;
  back_off_ = again ? std::clamp(back_off_ * 2, kFirstBackOff, kLongestBackOff) : kFirstBackOff;
  probe_at_ = now + Jittered(back_off_ / 2);
  const std::string trouble = "cannot read from the Kubernetes API server: " + cause;
  if (std::exchange(trouble_, trouble) != trouble) LogWarning("{}", trouble);
}

}  // namespace heartwatch::kubernetes
