#include "evaluator/store/archived.h"

#include "evaluator/store/database.h"

namespace heartwatch {
namespace {

// An engine may fetch all the rows that it is asked for, and few of them may fit.
constexpr int64_t kIdsAtATime = 1024;

// The least text that comes after `text`.
std::string JustAfter(const std::string& text) { return text + '\0'; }

}  // namespace

absl::StatusOr<std::vector<std::string>> ReadArchivedIds(const std::string& address,
                                                         const ArchivedQuery& query) {
  return ReadStore(address, [&](Database& database) {
    Statement rows = database.Prepare(
        "SELECT DISTINCT agent FROM events WHERE agent >= ?1 AND agent <= ?2 AND at >= ?3 AND "
        "known_since < ?4 ORDER BY agent LIMIT ?5");
    std::vector<std::string> ids;
    std::string last_read = query.after;
    for (const std::string& prefix : query.prefixes) {
      std::string last = prefix + '\xff';  // No id has this byte.
      if (!query.through.empty()) last = std::min(last, query.through);
      for (int64_t count = kIdsAtATime; count == kIdsAtATime;) {
        const std::string first = std::max(prefix, JustAfter(last_read));
        rows.With(first, last, query.range.from, query.range.to, kIdsAtATime);
        for (count = 0; rows.Step(); ++count) {
          last_read = rows.Text(0);
          if (query.fits(last_read)) ids.push_back(last_read);
          if (ids.size() == query.limit) return ids;
        }
      }
    }
    return ids;
  });
}

absl::StatusOr<bool> HasHistory(const std::string& address, const std::string& agent) {
  return ReadStore(address, [&](Database& database) {
    Statement row = database.Prepare(
        "SELECT 1 FROM events WHERE agent = ?1 UNION ALL "
        "SELECT 1 FROM notifications WHERE agent = ?1 AND finished_at IS NOT NULL LIMIT 1");
    return row.With(agent).Step();
  });
}

}  // namespace heartwatch
