#include "evaluator/store/side_pings.h"

#include "evaluator/store/records.h"

namespace heartwatch {

SidePings::SidePings(Database& database)
    : put_(database.Prepare("INSERT INTO side_pings VALUES (coalesce((SELECT max(id) + 1 FROM "
                            "side_pings), 1), ?1, ?2, ?3, ?4, ?5)")),
      drop_(database.Prepare("DELETE FROM side_pings WHERE agent = ?1 AND number <= ?2")) {}

void SidePings::Write(const LogbookRow& row) {
  if (row.side_pings.empty()) return;
  // An id that the core has forgotten numbers its pings from 1 again.
  const bool afresh = std::ranges::count(row.side_pings, 1, &SidePing::number) > 0;
  const int64_t last = row.side_pings.back().number;
  drop_.Run(row.agent, afresh ? INT64_MAX : last - kKept);
  const auto kept = static_cast<size_t>(std::min({last, kKept, std::ssize(row.side_pings)}));
  for (const SidePing& ping : std::span(row.side_pings).last(kept)) {
    put_.Run(row.agent, ping.number, ping.at, Encode(ping), ping.body);
  }
}

absl::StatusOr<std::vector<SidePing>> ReadSidePings(const std::string& address,
                                                    const std::string& agent, int64_t last) {
  return ReadStore(address, [&](Database& database) {
    Statement rows = database.Prepare(
        "SELECT record, number, at, body FROM side_pings WHERE agent = ?1 AND number <= ?2 "
        "ORDER BY number DESC");
    std::vector<SidePing> pings;
    for (rows.With(agent, last); rows.Step();) {
      SidePing& ping = pings.emplace_back(Decode<SidePing>(rows.Text(0)));
      ping.number = rows.Integer(1);
      ping.at = rows.TimeAt(2).value_or(Time());
      ping.body = rows.Text(3);
    }
    return pings;
  });
}

}  // namespace heartwatch
