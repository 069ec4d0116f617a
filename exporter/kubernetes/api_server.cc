#include "exporter/kubernetes/api_server.h"

#include <fmt/core.h>

#include <random>
#include <thread>

#include "evaluator/base/crypto.h"
#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/transport.h"
#include "exporter/kubernetes/faults.h"
#include "exporter/kubernetes/json.h"
#include "exporter/runtime/log.h"

namespace heartwatch::kubernetes {
namespace {

constexpr int kForbidden = 403;
constexpr int kNotFound = 404;
constexpr int kGone = 410;
constexpr int kThrottled = 429;
constexpr int kPageSize = 250;
constexpr size_t kLargestAnswer = 128 << 20;
constexpr Duration kPageTimeout = 70s;  // The API server's own is a minute.
constexpr Duration kProbeEvery = 5s;
constexpr Duration kProbeTimeout = 10s;
constexpr Duration kShortestWatch = 2min;
constexpr Duration kFirstBackOff = 500ms;
constexpr Duration kLongestBackOff = 30s;
constexpr Duration kSteadyAfter = 2min;
constexpr Duration kLongestRetryAfter = 10min;
constexpr Duration kLongestCatchUp = 30s;
constexpr Duration kLookForAbsentEvery = 1min;

// From `least` to twice that, so that several watchers do not retry in step.
Duration Jittered(Duration least) {
  std::random_device random;
  return least + Duration(std::uniform_int_distribution<int64_t>(0, least.count())(random));
}

std::string_view ApiOf(Resource resource) {
  if (resource == Resource::kPod || resource == Resource::kNode) return "api/v1";
  if (resource == Resource::kCronJob || resource == Resource::kJob) return "apis/batch/v1";
  return resource == Resource::kRollout ? "apis/argoproj.io/v1alpha1" : "apis/apps/v1";
}

// Not every cluster has Rollouts, and a role that is bound in one namespace shows no nodes.
bool IsOptional(Resource resource) {
  return resource == Resource::kRollout || resource == Resource::kNode;
}

std::string PathOf(Resource resource, const std::string& space, const std::string& selector) {
  // Jobs and Pods need not have their owner's labels.
  const bool selects = BecomesAgent(resource) && !selector.empty();
  return fmt::format("/{}/{}{}s?{}", ApiOf(resource),
                     space.empty() ? "" : "namespaces/" + space + "/", Name(resource),
                     selects ? "labelSelector=" + PercentEncode(selector) + "&" : "");
}

Duration RetryAfter(const HttpAnswer& answer) { return UsualOutcome(answer, WallNow()).wait; }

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

void ApiServer::Retry::Fail(Duration least) {
  const SteadyTime now = SteadyClock::now();
  const bool again = now < std::exchange(failed_at, now) + kSteadyAfter;
  // A server that says how long to wait knows best, until it says so twice in a row.
  const bool doubles = again && (least == 0s || failing_since);
  back_off = doubles ? std::clamp(back_off * 2, kFirstBackOff, kLongestBackOff) : kFirstBackOff;
  at = now + std::max(Jittered(back_off / 2), std::min(least, kLongestRetryAfter));
  if (!failing_since) failing_since = now;
}

ApiServer::ApiServer(const Options& options, Cluster& cluster)
    : options_(options), cluster_(cluster) {
  const std::vector<std::string> all{""};
  for (size_t index = 0; index < kNames<Resource>.size(); ++index) {
    const auto resource = static_cast<Resource>(index);
    const bool everywhere = options.namespaces.empty() || resource == Resource::kNode;
    for (const std::string& space : everywhere ? all : options.namespaces) {
      feeds_.push_back({resource, space, PathOf(resource, space, options.selector)});
    }
  }
}

bool ApiServer::InSight() const {
  return answering_ && !probe_.failing_since && std::ranges::all_of(feeds_, [](const Feed& feed) {
           return feed.absent || (feed.listed && !feed.retry.failing_since);
         });
}

bool ApiServer::IsCatchingUp() const {
  const auto is_brief = [](const Retry& retry) {
    return !retry.failing_since || SteadyClock::now() < *retry.failing_since + kLongestCatchUp;
  };
  return answering_ && !InSight() && is_brief(probe_) &&
         std::ranges::all_of(feeds_, [&](const Feed& feed) {
           return feed.absent || (feed.listed && is_brief(feed.retry));
         });
}

void ApiServer::Follow(Duration length) {
  const SteadyTime until = SteadyClock::now() + length;
  if (SteadyClock::now() >= probe_.at) Probe();
  if (!answering_) {
    http_.reset();
    return std::this_thread::sleep_until(until);
  }
  do {
    for (Feed& feed : feeds_) Advance(feed);
    http_->Poll(std::max(std::chrono::ceil<Duration>(until - SteadyClock::now()), 0ms));
  } while (SteadyClock::now() < until);
  if (InSight() && !std::exchange(trouble_, "").empty()) LogInfo("the cluster is in sight again");
}

// Checks that the server works, since a watch on one that hangs, or whose etcd has died, looks like
// a quiet cluster.
void ApiServer::Probe() {
  if (!answering_) {
    http_ = std::make_unique<HttpClient>();
    for (Feed& feed : feeds_) {
      feed.Expire();
      feed.busy = feed.absent = false;
      feed.retry = {};
    }
  }
  absl::StatusOr<HttpRequest> request = RequestFor(options_, "/api/v1/namespaces/kube-system");
  HttpAnswer answer;
  if (request.ok()) {
    request->timeout = kProbeTimeout;
    answer = http_->Fetch(*std::move(request));
  } else {
    answer.error = Cause(request.status());
  }
  if (!answer.error.empty() || (!answer.ok() && answer.status != kForbidden)) {
    answering_ &= answer.status == kThrottled;
    return Fail(probe_, CauseOf(answer), RetryAfter(answer));
  }
  answering_ = true;
  identity_ = TextIn(answer.body, "/metadata/uid");
  probe_.failing_since.reset();
  probe_.at = SteadyClock::now() + kProbeEvery;
}

void ApiServer::Advance(Feed& feed) {
  if (feed.busy || SteadyClock::now() < feed.retry.at) return;
  const Duration lasts = feed.listed ? Jittered(kShortestWatch) : 0s;
  absl::StatusOr<HttpRequest> request = RequestFor(
      options_,
      feed.listed
          ? fmt::format("{}watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                        feed.path, lasts / 1s, PercentEncode(feed.version))
          : fmt::format("{}limit={}&continue={}", feed.path, kPageSize,
                        PercentEncode(feed.next_page)));
  if (!request.ok()) return Fail(feed.retry, Cause(request.status()));
  feed.busy = true;
  request->timeout = feed.listed ? lasts + kProbeTimeout : kPageTimeout;
  if (feed.listed) {
    // A watch that ends at once must not make a busy loop.
    feed.retry.at = SteadyClock::now() + 1s;
    feed.partial_line.clear();
    request->stream = [this, &feed](std::string_view bytes) { return OnStream(feed, bytes); };
  }
  http_->Start(*std::move(request), [this, &feed, watch = feed.listed](const HttpAnswer& answer) {
    OnAnswer(feed, watch, answer);
  });
}

void ApiServer::OnAnswer(Feed& feed, bool watch, const HttpAnswer& answer) {
  feed.busy = false;
  // However a stream ends, the next one resumes from its last event.
  if (watch ? answer.ok() : TakePage(feed, answer)) return;
  // A refusal after an earlier success must not make the objects look deleted.
  const bool missing =
      answer.status == kNotFound || (answer.status == kForbidden && !feed.was_allowed);
  if (missing && IsOptional(feed.resource)) return DoWithout(feed, answer);
  // Keep the feed's position, unless that may be what fails, or the server may have been replaced.
  const bool suspect = answer.status == 0 || answer.status == kGone || feed.retry.failing_since;
  if (answer.status != kThrottled && suspect) feed.Expire();
  if (answer.status == kGone) {
    feed.retry.at = SteadyClock::now() + 1s;
  } else {
    Fail(feed.retry, CauseOf(answer), RetryAfter(answer));
  }
}

bool ApiServer::TakePage(Feed& feed, const HttpAnswer& answer) {
  simdjson::dom::parser parser;  // A local one, so that a page's memory is freed.
  Element page;
  // Any other JSON would read as a cluster from which everything has been deleted.
  if (!answer.ok() || parser.parse(answer.body).get(page) != simdjson::SUCCESS ||
      !TextOf(page, "/kind").ends_with("List")) {
    return false;
  }
  if (feed.next_page.empty()) {
    ++lists_;
    cluster_.BeginList(feed.resource, feed.space);
    cluster_.SetForbidden(feed.resource, feed.space, false);
  }
  for (const Element item : ItemsAt(page, "/items")) cluster_.Put(feed.resource, item);
  feed.absent = false;
  feed.was_allowed = true;
  feed.retry.failing_since.reset();
  feed.version = TextOf(page, "/metadata/resourceVersion");
  feed.next_page = TextOf(page, "/metadata/continue");
  feed.listed = feed.next_page.empty();
  if (feed.listed) cluster_.EndList(feed.resource, feed.space);
  return true;
}

void ApiServer::DoWithout(Feed& feed, const HttpAnswer& answer) {
  const bool forbidden = answer.status == kForbidden;
  if (forbidden && !cluster_.IsForbidden(feed.resource)) {
    LogWarning("{}s are not watched: {}", Name(feed.resource), CauseOf(answer));
  }
  cluster_.SetForbidden(feed.resource, feed.space, forbidden);
  cluster_.BeginList(feed.resource, feed.space);
  cluster_.EndList(feed.resource, feed.space);
  feed.Expire();
  feed.absent = true;
  feed.retry = {.at = SteadyClock::now() + kLookForAbsentEvery};
}

bool ApiServer::OnStream(Feed& feed, std::string_view bytes) {
  feed.retry.failing_since.reset();
  for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
    const std::string line = std::exchange(feed.partial_line, "").append(bytes.substr(0, end));
    bytes.remove_prefix(end + 1);
    if (!Trim(line).empty() && !OnEvent(feed, line)) return false;
  }
  if (feed.partial_line.append(bytes).size() > kLargestAnswer) Fail(feed, "an event without end");
  return feed.listed;
}

bool ApiServer::OnEvent(Feed& feed, const std::string& line) {
  Element event;
  Element object;
  if (parser_.parse(line).get(event) != simdjson::SUCCESS ||
      event["object"].get(object) != simdjson::SUCCESS) {
    Fail(feed, "an event that cannot be read");
    return false;
  }
  const std::string type = TextOf(event, "/type");
  if (type == "ERROR") {
    const std::optional<int64_t> code = NumberAt(object, "/code");
    if (code != kThrottled) feed.Expire();
    if (code != kGone) {
      Fail(feed.retry, ReasonAndMessage(object),
           WaitOf(TextOf(object, "/details/retryAfterSeconds")));
    }
    return false;
  }
  if (type == "ADDED" || type == "MODIFIED") cluster_.Put(feed.resource, object);
  if (type == "DELETED") cluster_.Remove(feed.resource, object);
  feed.version = TextOf(object, "/metadata/resourceVersion");
  return true;
}

void ApiServer::Fail(Feed& feed, const std::string& cause) {
  feed.Expire();
  Fail(feed.retry, cause);
}

// Each feed words the same failure differently, so only one at a time sets `trouble_`.
void ApiServer::Fail(Retry& retry, const std::string& cause, Duration least) {
  retry.Fail(least);
  const std::string trouble = "cannot read from the Kubernetes API server: " + cause;
  const bool other_speaks = speaker_ != nullptr && speaker_ != &retry && speaker_->failing_since;
  if (other_speaks && &retry != &probe_) return;
  speaker_ = &retry;
  if (std::exchange(trouble_, trouble) != trouble) LogWarning("{}", trouble);
}

}  // namespace heartwatch::kubernetes
