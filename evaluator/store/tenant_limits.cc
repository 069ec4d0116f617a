#include "evaluator/store/tenant_limits.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr int64_t kUsualTenantLimit = int64_t{4} << 30;

// Besides its text and its agent's id, which is also in an index.
constexpr int64_t kBytesPerRow = 100;

// A row of `meta` is named by this and a share.
constexpr std::string_view kCutPrefix = "cut ";

// Its parts are SQL.
struct HistoryKind {
  std::string_view table;
  std::string_view rank;  // Rises with time. With `agent`, it names a row.
  std::string_view expendable;
  std::string_view text_bytes;
  std::string_view reported_at;  // The row's time, if reports are made from it.
  int64_t parts;                 // Of the limit's 32.
};

constexpr std::string_view kUnranked = "0";
constexpr std::array<HistoryKind, 9> kHistoryKinds{{
    {"runs", "id", "true", "octet_length(record) + output_bytes", "NULL", 12},
    {"audit_log", "id", "true", "octet_length(json)", "NULL", 2},
    {"events", "id", "true", "octet_length(json)", "at", 6},
    {"notifications", "id", "finished_at IS NOT NULL", "octet_length(answer)", "NULL", 4},
    {"tallies", "id", "true", "octet_length(marks)", "latest", 2},
    {"run_logs", "id", "true", "octet_length(text)", "NULL", 1},
    {"side_pings", "id", "true", "octet_length(record) + octet_length(body)", "NULL", 1},
    {"last_outputs", "archived_at", "archived_at IS NOT NULL", "octet_length(text)", "NULL", 2},
    {"last_outputs", kUnranked, "archived_at IS NULL", "octet_length(text)", "NULL", 2},
}};

int64_t BytesOfRow(std::string_view agent, int64_t text_bytes) {
  return kBytesPerRow + 2 * std::ssize(agent) + text_bytes;
}

// The rows that come after the rank ?1 and the agent ?2, newest first.
std::string SelectOlder(const HistoryKind& kind) {
  const std::string older =
      kind.rank == kUnranked
          ? "agent < ?2 AND ?1 >= 0 ORDER BY"
          : fmt::format("{0} <= ?1 AND ({0} < ?1 OR agent < ?2) ORDER BY {0} DESC,", kind.rank);
  return fmt::format("SELECT {}, agent, {}, {} FROM {} WHERE {} AND {} agent DESC LIMIT ?3",
                     kind.rank, kind.text_bytes, kind.reported_at, kind.table, kind.expendable,
                     older);
}

}  // namespace

void TenantLimits::Configure(const std::shared_ptr<const Config>& config,
                             std::optional<int64_t> disk) {
  limit_ = config->max_tenant_history.value_or(
      std::min(kUsualTenantLimit, disk.value_or(INT64_MAX) / 4));
  if (std::exchange(config_, config) != config) StartOver();
}

void TenantLimits::StartOver() {
  sweep_.reset();
  due_ = config_ && !config_->tenants.empty();
}

void TenantLimits::NoteRow(const std::string& agent, size_t text_bytes) {
  const std::string share = config_ ? config_->ShareOf(agent) : "";
  if (share.empty()) return;
  ++added_rows_;
  due_ |=
      (added_bytes_[share] += BytesOfRow(agent, static_cast<int64_t>(text_bytes))) > limit_ / 64;
}

std::set<std::string> TenantLimits::Sweep(Database& database, int64_t most) {
  std::set<std::string> cut;
  const int64_t added = std::exchange(added_rows_, 0);
  if (!sweep_) {
    if (!std::exchange(due_, false)) return cut;
    added_bytes_.clear();
    sweep_ = Position();
  }
  Position& at = *sweep_;
  for (most += 4 * added; at.kind < kHistoryKinds.size(); at = {at.kind + 1}) {
    most -= SweepKind(database, at, most, cut);
    if (most == 0) return cut;
  }
  sweep_.reset();
  return cut;
}

// Returns how many rows it has read.
int64_t TenantLimits::SweepKind(Database& database, Position& at, int64_t most,
                                std::set<std::string>& cut) const {
  const HistoryKind& kind = kHistoryKinds[at.kind];
  std::vector<std::pair<int64_t, std::string>> excess;
  std::map<std::string, Time> cut_until;
  int64_t read = 0;
  const std::string after = at.agent;
  Statement row = database.Prepare(SelectOlder(kind));
  for (row.With(at.rank, after, most); row.Step(); ++read) {
    at.rank = row.Integer(0);
    at.agent = row.Text(1);
    const std::string share = config_->ShareOf(at.agent);
    if (share.empty() ||
        (at.bytes[share] += BytesOfRow(at.agent, row.Integer(2))) <= limit_ / 32 * kind.parts)
      continue;
    excess.emplace_back(at.rank, at.agent);
    cut.insert(share);
    if (const std::optional<Time> time = row.TimeAt(3))
      cut_until[share] = std::max(cut_until[share], *time + 1ms);
  }

  Statement erase = database.Prepare(
      fmt::format("DELETE FROM {} WHERE {} = ?1 AND agent = ?2", kind.table, kind.rank));
  for (const auto& [rank, agent] : excess) erase.Run(rank, agent);
  // Digits of one length sort as their numbers do.
  Statement note = database.Prepare(
      "INSERT INTO meta VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET record = ?2 "
      "WHERE meta.record < ?2");
  for (const auto& [share, until] : cut_until)
    note.Run(std::string(kCutPrefix) + share, fmt::format("{:015}", UnixMillis(until)));
  return read;
}

std::map<std::string, Time> ReadTenantCuts(Database& database) {
  std::map<std::string, Time> cuts;
  for (Statement row = database.Prepare("SELECT key, record FROM meta"); row.Step();) {
    if (!row.Text(0).starts_with(kCutPrefix)) continue;
    cuts.emplace(row.Text(0).substr(kCutPrefix.size()),
                 Duration(ParseInteger(row.Text(1)).value_or(0)));
  }
  return cuts;
}

}  // namespace heartwatch
