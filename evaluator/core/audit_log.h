#pragma once

#include <string>
#include <vector>

#include "evaluator/base/clock.h"
#include "evaluator/base/names.h"

namespace heartwatch {

enum class AuditAction : uint8_t {
  kAcknowledge,
  kUnacknowledge,
  kPause,
  kResume,
  kDeclare,
  kArchive,
  kPurge,
  kSilence,
  kLiftSilence,
  kCover,
  kRemoveCover,
  kReload,
  kWipeGroups,
  kImportGroups,
};
constexpr auto NamesOf(AuditAction) {
  return Names("acknowledge", "unacknowledge", "pause", "resume", "declare", "archive", "purge",
               "silence", "lift-silence", "cover", "remove-cover", "reload", "wipe-groups",
               "import-groups");
}

struct AuditEntry {
  int64_t id = 0;
  Time at;  // Wall time.
  std::string by;
  AuditAction action = AuditAction::kAcknowledge;
  std::string agent;   // If it was done to one.
  std::string tenant;  // Or else whose it was, unless the operator's.
  std::string detail;

  // An id that those who may see the entry may see, and no others.
  [[nodiscard]] std::string Subject() const;
  // Its public form, as one line.
  [[nodiscard]] std::string ToJson() const;
};

// Who changed what. It keeps the entries until the store takes them.
class AuditLog {
 public:
  // While it lasts, what is done to the core is put down to `who`. Nothing else is recorded, since
  // what reports and timers do has its events.
  class Acting {
   public:
    Acting(AuditLog& log, std::string who) : log_(log) { log_.who_ = std::move(who); }
    Acting(const Acting&) = delete;
    Acting& operator=(const Acting&) = delete;
    ~Acting() { log_.who_.clear(); }

   private:
    AuditLog& log_;
  };

  AuditLog(const Clock& clock, int64_t last_id) : clock_(clock), last_id_(last_id) {}

  void OfAgent(AuditAction action, const std::string& agent, std::string detail, Time now) {
    Add({0, now, who_, action, agent, "", std::move(detail)});
  }
  void OfTenant(AuditAction action, const std::string& tenant, std::string detail, Time now) {
    Add({0, now, who_, action, "", tenant, std::move(detail)});
  }

  [[nodiscard]] int64_t last_id() const { return last_id_; }
  [[nodiscard]] bool HasChanges() const { return !unstored_.empty(); }
  std::vector<AuditEntry> TakeChanges() { return std::exchange(unstored_, {}); }

 private:
  void Add(AuditEntry entry);

  const Clock& clock_;
  int64_t last_id_;
  std::string who_;
  std::vector<AuditEntry> unstored_;
};

}  // namespace heartwatch
