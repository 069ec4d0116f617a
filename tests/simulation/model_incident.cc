#include "tests/simulation/model_incident.h"

#include "tests/simulation/world.h"

namespace heartwatch::simulation {
namespace {

// Five minutes, and time for a service's wait, a back-off and a digest before the first attempt.
constexpr Duration kGivenUpAfter = 8min;

std::string NamesIn(ReceiverSet receivers) {
  std::vector<std::string> names;
  for (size_t receiver = 0; receiver < kReceivers; ++receiver) {
    if (receivers[receiver]) names.emplace_back(kReceiverNames[receiver]);
  }
  return Join(names, ", ");
}

}  // namespace

ReceiverSet ModelIncident::Named() const {
  ReceiverSet named;
  for (const Rung& rung : *ladder) named |= rung.notify;
  return named;
}

void ModelIncident::Escalate(Duration listened) {
  const bool waiting = (owed & kPagers).any() && (took & kPagers).none();
  paging_for += listened;
  unheard_for = waiting ? unheard_for + listened : 0s;
  const auto dead_steps = static_cast<size_t>(unheard_for / kGivenUpAfter);
  for (size_t step = 0; step < ladder->size(); ++step) {
    const Rung& rung = (*ladder)[step];
    if (paging_for >= rung.after || (step > 0 && step <= dead_steps)) owed |= rung.notify;
  }
  if (dead_steps >= ladder->size()) owed |= kPagers;
  if (agent == kTenantJob) owed.set(kAcme);
}

void ModelIncident::CheckMessage(const Notification& message, size_t receiver, bool earlier,
                                 Time now) const {
  const std::string_view name = kReceiverNames[receiver];
  if (message.notice == Notice::kRecovered) {
    Require(ending != Ending::kOpen, "recovery-is-real", "{} is told that incident {} is over",
            name, id);
    Require(ending == Ending::kRecovered || kMachines[receiver], "recovery-is-real",
            "{} is told of the archiving of incident {}", name, id);
    Require(took[receiver] || earlier, "page-before-recovery", "{} took no page of incident {}",
            name, id);
  }
  Require(!resolved[receiver], "recovery-is-last", "{} already has the recovery of incident {}",
          name, id);
  if (message.notice == Notice::kReminder) {
    Require(reminders[receiver] < (now - opened_at) / kRepeatEvery + prompts, "paged-once",
            "{} is reminded of incident {} too often", name, id);
  } else if (IsPage(message.notice)) {
    const bool hurried = troubled || excused.any();
    int64_t allowed = std::ranges::count_if(*ladder, [&](const Rung& rung) {
      return rung.notify[receiver] && (hurried || now - opened_at >= rung.after);
    });
    if (receiver == kAcme ? agent == kTenantJob : hurried) ++allowed;
    Require(allowed > 0, "no-early-page", "it is not the turn of {} in incident {}", name, id);
    if (message.notice == Notice::kDown) allowed = 1;
    Require(pages[receiver] < allowed, "paged-once", "{} already took this page of incident {}",
            name, id);
  }
}

void ModelIncident::Answered(const Notification& message, size_t receiver, bool delivered) {
  if (message.notice == Notice::kRecovered) resolved.set(receiver);
  if (!IsPage(message.notice)) return;
  answered.set(receiver);
  if (!delivered) return;
  took.set(receiver);
  ++(message.notice == Notice::kReminder ? reminders : pages)[receiver];
}

void ModelIncident::CheckSettled() const {
  const ReceiverSet unpaged = owed & ~answered & ~excused;
  Require(unpaged.none(), "page-delivered", "incident {} never reached {}", id, NamesIn(unpaged));
  if (ending == Ending::kOpen) return;
  const ReceiverSet told = ending == Ending::kRecovered ? took : took & kMachines;
  const ReceiverSet left = told & ~resolved & ~excused;
  Require(left.none(), "recovery-delivered", "the end of incident {} never reached {}", id,
          NamesIn(left));
}

void ModelIncident::CheckReached(bool after_reload) const {
  if (!pageable || (owed & kPagers).none() || (took & kPagers).any()) return;
  Require(!after_reload, "resent-after-reload", "nobody has taken incident {}", id);
  const ReceiverSet untried = kPagers & ~answered & ~excused;
  Require(untried.none(), "falls-back", "nobody took incident {}, and it never reached {}", id,
          NamesIn(untried));
}

}  // namespace heartwatch::simulation
