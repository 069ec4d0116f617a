#pragma once

#include "evaluator/base/json.h"
#include "exporter/healthchecks/handlers.h"

namespace heartwatch::healthchecks {

// An agent as Healthchecks would show it: copied under the lock, and put into JSON outside it.
class Check {
 public:
  Check(const Agent& agent, const Core& core, Time now);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Settings& settings() const { return *settings_; }

  // Its `name`, or else its slug.
  [[nodiscard]] std::string Label() const;
  [[nodiscard]] std::string_view status() const { return status_; }

  // Puts checks into JSON for one caller. Neighbours with the same settings share most of the work.
  class Writer {
   public:
    explicit Writer(const Call& call);
    void Append(std::string& json, const Check& check);

   private:
    void UseSettingsOf(const Check& check);

    const Call& call_;
    std::string base_url_;
    std::string checks_url_;
    std::shared_ptr<const Settings> settings_;
    DeclarationPtr declaration_;
    std::string name_;
    std::string other_fields_;  // The start of a JSON object.
  };

  [[nodiscard]] Response ToResponse(const Call& call, int status = 200) const;

  // Where the caller manages it. The last segment is its UUID.
  [[nodiscard]] std::string Url(const Call& call) const;

 private:
  [[nodiscard]] bool ShowsKeyTo(const Caller& caller) const;
  [[nodiscard]] std::string UuidFor(const Caller& caller) const;

  std::string id_;
  std::string slug_;
  std::string key_;
  std::string badge_key_;
  std::shared_ptr<const Settings> settings_;
  DeclarationPtr declaration_;
  std::string_view status_;
  bool started_ = false;
  bool within_grace_ = false;  // Its open run is.
  int64_t pings_;
  std::optional<Time> last_ping_;
  std::optional<Time> next_ping_;
  std::optional<Duration> last_duration_;
};

// "new", "up", "grace", "down" or "paused".
std::string_view StatusOf(const Agent& agent, Time now);

bool HasTag(const Agent& agent, const std::string& tag);

// The UUID of an agent whose key is none, or is not the caller's to see. It is not a secret.
std::string UuidOfId(const std::string& id);

// What a read-only key knows a check by.
std::string UniqueKey(const std::string& id, const std::string& key);

// As Healthchecks writes times.
std::string IsoTime(Time wall, bool with_fraction = false);

}  // namespace heartwatch::healthchecks
