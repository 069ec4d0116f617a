#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "evaluator/notify/http_client.h"
#include "exporter/kubernetes/cluster.h"
#include "exporter/kubernetes/options.h"
#include "exporter/runtime/clocks.h"

namespace heartwatch::kubernetes {

// A GET of the API server, with the token and the certificates as their files now have them.
absl::StatusOr<HttpRequest> RequestFor(const Options& options, const std::string& path);

// Keeps a Cluster up to date: it lists each resource, and then watches it. A feed that is refused
// waits as it is told and goes on from where it was, or failing that is listed again. Only
// if the server itself fails does everything begin again, on new connections.
class ApiServer {
 public:
  ApiServer(const Options& options, Cluster& cluster);

  // Takes in changes for this long. The Cluster changes only in here.
  void Follow(Duration length);

  // Whether the Cluster is whole, and up to date.
  [[nodiscard]] bool InSight() const;

  // Whether the cluster is out of sight only briefly, and no change will have been missed.
  [[nodiscard]] bool IsCatchingUp() const;

  // Counts full listings, since changes may have gone unseen before each.
  [[nodiscard]] int64_t lists() const { return lists_; }

  // The last failure, until the cluster is in sight again.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  // What tells this cluster from others. Empty if the role does not allow reading it.
  [[nodiscard]] const std::string& identity() const { return identity_; }

 private:
  // When to ask again after failures.
  struct Retry {
    SteadyTime at{};
    std::optional<SteadyTime> failing_since{};
    SteadyTime failed_at{};
    Duration back_off{};

    // `least` is what the server has asked for.
    void Fail(Duration least);
  };

  // One resource, in one namespace or in all.
  struct Feed {
    Resource resource;
    std::string space;
    std::string path;  // Ends in '?' or '&'.
    bool listed = false;
    bool absent = false;  // The cluster has no such resource, or the role does not allow it.
    bool was_allowed = false;
    bool busy = false;
    std::string next_page{};
    std::string version{};
    std::string partial_line{};
    Retry retry{};

    // Starts over with a new list, since the server cannot go on from `version` or `next_page`.
    void Expire() {
      listed = false;
      next_page.clear();
    }
  };

  void Probe();
  void Advance(Feed& feed);
  void OnAnswer(Feed& feed, bool watch, const HttpAnswer& answer);
  bool TakePage(Feed& feed, const HttpAnswer& answer);
  void DoWithout(Feed& feed, const HttpAnswer& answer);
  bool OnStream(Feed& feed, std::string_view bytes);
  bool OnEvent(Feed& feed, const std::string& line);
  void Fail(Feed& feed, const std::string& cause);
  void Fail(Retry& retry, const std::string& cause, Duration least = {});

  const Options& options_;
  Cluster& cluster_;
  std::vector<Feed> feeds_;
  std::unique_ptr<HttpClient> http_;
  simdjson::dom::parser parser_;
  bool answering_ = false;  // The server has answered a probe, and has failed none since.
  Retry probe_;
  int64_t lists_ = 0;
  std::string trouble_;
  const Retry* speaker_ = nullptr;  // The Retry whose failure is in `trouble_`.
  std::string identity_;
};

}  // namespace heartwatch::kubernetes
