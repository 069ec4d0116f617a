#include "evaluator/store/old_records.h"

#include <nlohmann/json.hpp>

#include "evaluator/store/database.h"
#include "evaluator/store/records.h"

namespace heartwatch {
namespace {

using Old = nlohmann::json;

// A label or a value of that name may match as well, and then nothing is found to upgrade.
bool HasAnyKey(std::string_view json, std::initializer_list<std::string_view> quoted_keys) {
  return std::ranges::any_of(quoted_keys,
                             [&](std::string_view key) { return json.find(key) != json.npos; });
}

Time TimeIn(const Old& record, const char* key) {
  return Time(Duration(record.value(key, int64_t{0})));
}

Urgency UrgencyIn(const Old& record) {
  return ParseName<Urgency>(record.value("urgency", "")).value_or(Urgency::kNormal);
}

template <class Record>
Record Upgraded(std::string_view json, Record record, auto upgrade) try {
  upgrade(Old::parse(json), record);
  return record;
} catch (const Old::exception& error) {
  throw Unusable(std::string("damaged: a record cannot be read: ") + error.what());
}

// Failed runs were counted for the whole agent, and an outage was only its end.
void UpgradeAgent(const Old& old, Agent& agent) {
  if (old.contains("back_at")) agent.outage.Edit() = {{TimeIn(old, "back_at")}, true};
  if (old.contains("unreachable_until"))
    agent.replicas.Edit().outages = {{TimeIn(old, "unreachable_until")}};
  if (!old.contains("failed_runs")) return;
  const Old finishes = old.value("finishes", Old::array());
  agent.work.Edit().failures = {
      {.instance = "",
       .count = old.at("failed_runs"),
       .since = TimeIn(old, "failing_since"),
       .exit_code = agent.work->exit_code,
       .broken_rule = finishes.empty() ? "" : finishes.back().value("broken_rule", "")}};
}

// A receiver's pages were spread over these lists.
void UpgradeRecipients(const Old& old, const QueuedPages& queued, Incident& incident) {
  const auto each = [&](const char* list) { return old.value(list, Old::array()); };
  const auto told = [&](const Old& one, PageState state) -> Recipient& {
    Recipient& recipient = incident.RecipientNamed(one.at("receiver"));
    recipient.state = state;
    recipient.urgency = UrgencyIn(one);
    recipient.paged_at = TimeIn(one, "paged_at");
    return recipient;
  };
  for (const Old& one : each("told_of_another")) told(one, PageState::kToldOfAnother);
  for (const Old& one : each("told")) {
    Recipient& recipient = told(one, PageState::kTaken);
    recipient.knows = one.value("took", false);
    recipient.ahead = one.value("ahead", false);
    recipient.handle = one.value("handle", "");
  }
  for (const Old& name : each("tickets_waiting"))
    incident.RecipientNamed(name).state = PageState::kAwaitingLogs;
  for (const Old& name : each("refused_by"))
    incident.RecipientNamed(name).state = PageState::kRefused;
  for (const Old& one : each("owed")) {
    Recipient& recipient = incident.RecipientNamed(one.at("receiver"));
    recipient.state = one.value("refused", false) ? PageState::kRefused : PageState::kPostponed;
    recipient.owed = {incident.changed_at, UrgencyIn(one), one.value("reminder", false)};
  }
  for (Recipient& recipient : incident.recipients) {
    if (queued.contains({recipient.receiver, incident.id()})) recipient.state = PageState::kQueued;
  }
}

// Those that had refused the latest step's page were no longer among `awaiting`.
void UpgradeWait(const Old& ladder, Incident& incident) {
  const std::string uptake = ladder.value("uptake", "taken");
  if (ladder.contains("uptake")) incident.ladder.fell_back_at.reset();
  if (uptake == "taken") return;
  if (uptake == "fell-back") incident.ladder.fell_back_at = TimeIn(ladder, "fell_back_at");
  for (const Old& name : ladder.value("awaiting", Old::array()))
    incident.RecipientNamed(name).awaited = true;
  for (Recipient& recipient : incident.recipients)
    recipient.awaited |= recipient.state == PageState::kRefused;
}

void UpgradeBlame(const Old& old, Blame& blame) {
  if (!old.contains("back_at")) return;
  blame.outages = {{TimeIn(old, "back_at")}};
  blame.outlasted = blame.cause;
  blame.cause_was_down = true;
}

}  // namespace

Agent DecodeAgent(std::string_view json) {
  auto agent = Decode<Agent>(json);
  const bool old =
      HasAnyKey(json, {R"("back_at":)", R"("failed_runs":)", R"("unreachable_until":)"});
  if (!old) return agent;
  return Upgraded(json, std::move(agent), UpgradeAgent);
}

Incident DecodeIncident(std::string_view json, const QueuedPages& queued) {
  auto incident = Decode<Incident>(json);
  if (!HasAnyKey(json, {R"("uptake":)", R"("told":)", R"("tickets_waiting":)"})) return incident;
  return Upgraded(json, std::move(incident), [&](const Old& old, Incident& upgraded) {
    UpgradeRecipients(old, queued, upgraded);
    UpgradeWait(old.at("ladder"), upgraded);
    UpgradeBlame(old.at("blame"), upgraded.blame);
  });
}

}  // namespace heartwatch
