#include "evaluator/store/lease.h"

#include "evaluator/base/crypto.h"
#include "evaluator/notify/links.h"
#include "evaluator/store/postgres_schema.h"

namespace heartwatch {
namespace {

constexpr std::string_view kStuck =
    "pid IN (SELECT pid FROM pg_stat_activity WHERE xact_start < now() - interval '1s')";

}  // namespace

Lease::Lease(const std::string& url, std::string id)
    : url_(url), id_(std::move(id)), database_(url, 2s), link_key_(RandomHex(Links::kKeyBytes)) {}

absl::StatusOr<bool> Lease::HasStore() {
  return Guarded([&]() -> absl::StatusOr<bool> {
    bool found = false;
    database_.Transact(Database::Mode::kReadOnly, [&] {
      found = CheckVersion(database_) > 0 && database_.Number("SELECT count(*) FROM meta") > 0;
    });
    return found;
  });
}

// All of a change is sent at once, so an instance that hangs holds no lock. None waits for a disk
// or a standby: a slow one must not cost the lease, and Visit repairs what a crash undoes.
void Lease::Change(const std::function<void()>& change) {
  const bool after_failure = !std::exchange(last_went_well_, false);
  if (after_failure) {
    int64_t version = 0;
    database_.Transact(Database::Mode::kReadOnly, [&] { version = CheckVersion(database_); });
    if (!IsLatestPostgresFormat(version)) OpenMigratedPostgres(url_);
  }
  database_.Transact(Database::Mode::kReadWrite, [&] {
    database_.Prepare("SET LOCAL synchronous_commit = off").Run();
    if (after_failure) database_.Evict("members", kStuck);
    database_.Prepare("LOCK members IN ROW EXCLUSIVE MODE").Run();
    if (after_failure)
      database_.Prepare("UPDATE leader SET link_key = ?1 WHERE link_key = ''").Run(link_key_);
    change();
  });
  last_went_well_ = true;
}

absl::StatusOr<Lease::VisitResult> Lease::Visit(std::string_view status,
                                                std::optional<int64_t> term) {
  return Guarded([&]() -> absl::StatusOr<VisitResult> {
    Change([&] {
      database_
          .Prepare(
              "WITH expired AS (DELETE FROM members WHERE id IN (SELECT id FROM members WHERE id "
              "<> ?1 "
              "AND seen_at < now() - interval '1 minute' FOR UPDATE SKIP LOCKED)) "
              "INSERT INTO members VALUES (?1, ?2, now()) "
              "ON CONFLICT (id) DO UPDATE SET status = ?2, seen_at = now()")
          .Run(id_, status);
      if (!term) return;
      database_
          .Prepare(
              "UPDATE leader SET term = ?1, holder = ?2, renewals = renewals + 1 WHERE term <= ?1")
          .Run(*term, id_);
    });
    VisitResult visit;
    database_.Transact(Database::Mode::kReadOnly, [&] {
      Statement row =
          database_.Prepare("SELECT term, holder, renewals, link_key, status FROM leader, members");
      while (row.Step()) {
        visit.lease = {row.Integer(0), std::string(row.Text(1)), row.Integer(2)};
        visit.link_key = row.Text(3);
        visit.statuses.emplace_back(row.Text(4));
      }
    });
    if (visit.statuses.empty()) throw StoreError("damaged: the table leader has lost its row");
    link_key_ = visit.link_key;
    return visit;
  });
}

absl::StatusOr<std::optional<int64_t>> Lease::Claim(const LeaseRow& seen, int64_t above) {
  return Guarded([&]() -> absl::StatusOr<std::optional<int64_t>> {
    Change([&] {
      database_
          .Prepare(
              "UPDATE leader SET holder = ?1, "
              "term = greatest(term + 1, ?2 + 1, (extract(epoch FROM now()) * 1000)::bigint) "
              "WHERE term = ?3 AND renewals = ?4")
          .Run(id_, above, seen.term, seen.renewals);
    });
    std::optional<int64_t> term;
    database_.Transact(Database::Mode::kReadOnly, [&] {
      Statement row = database_.Prepare("SELECT term FROM leader WHERE holder = ?1 AND term > ?2");
      if (row.With(id_, seen.term).Step()) term = row.Integer(0);
    });
    return term;
  });
}

absl::StatusOr<std::string> Lease::LocalAddress() {
  return Guarded([&]() -> absl::StatusOr<std::string> { return database_.LocalAddress(); });
}

absl::Status Lease::Leave() {
  return Guarded([&] {
    Change([&] {
      database_.Prepare("DELETE FROM members WHERE id = ?1").Run(id_);
      database_.Prepare("UPDATE leader SET holder = '' WHERE holder = ?1").Run(id_);
    });
    return absl::OkStatus();
  });
}

}  // namespace heartwatch
