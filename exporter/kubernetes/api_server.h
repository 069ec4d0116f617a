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

// Keeps a Cluster up to date: it lists each resource, and then watches it. After any failure it
// backs off and begins again, on new connections.
class ApiServer {
 public:
  ApiServer(const Options& options, Cluster& cluster);

  // Takes in what comes for this long. The Cluster changes only in here.
  void Follow(Duration length);

  // Whether the Cluster is whole, and up to date.
  [[nodiscard]] bool InSight() const;

  // Counts the lists, as changes may have gone unseen before each.
  [[nodiscard]] int64_t lists() const { return lists_; }

  // The last failure, until the cluster is in sight again.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  // What tells this cluster from others. Empty if the role does not allow reading it.
  [[nodiscard]] const std::string& identity() const { return identity_; }

 private:
  // One resource, in one namespace or in all.
  struct Feed {
    Resource resource;
    std::string space;
    std::string path;  // Ends in '?' or '&'.
    bool listed = false;
    bool busy = false;
    std::string next_page{};
    std::string version{};
    std::string partial_line{};
    SteadyTime watched_at{};

    // The API server no longer has what follows `version` or `next_page`.
    void Expire() { *this = {resource, space, path, false, busy, "", "", "", SteadyClock::now()}; }
  };

  void Probe();
  void Advance(Feed& feed);
  bool TakePage(Feed& feed, const HttpAnswer& answer);
  bool OnStream(Feed& feed, std::string_view bytes);
  bool OnEvent(Feed& feed, const std::string& line);
  void Fail(const std::string& cause);

  const Options& options_;
  Cluster& cluster_;
  std::vector<Feed> feeds_;
  std::unique_ptr<HttpClient> http_;
  simdjson::dom::parser parser_;
  bool failed_ = true;
  SteadyTime probe_at_;
  Duration back_off_{};
  SteadyTime failed_at_;
  int64_t lists_ = 0;
  std::string trouble_;
  std::string identity_;
};

}  // namespace heartwatch::kubernetes
