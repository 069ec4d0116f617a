#include "tests/simulation/record.h"

#include "tests/simulation/world.h"

namespace heartwatch::simulation {

std::string Message::Describe() const {
  return fmt::format("{} {} #{}: {} {} of {} ({}{}{}), incident {}, written {}",
                     kReceiverNames[receiver], refused ? "refuses" : "takes", says->id,
                     Name(says->urgency), Name(says->notice), agent(), reason(),
                     says->handed_over ? ", handed over"
                     : says->flapping  ? ", flapping"
                                       : "",
                     says->cause.empty() ? "" : ", caused by " + says->cause, says->incident,
                     World::Stamp(written));
}

std::vector<const Failure*> Record::CausesAbove(const Profile& profile) const {
  std::vector<const Failure*> causes;
  for (const Failure& failure : failures) {
    if (profile.Behind(*failure.profile)) causes.push_back(&failure);
  }
  return causes;
}

Duration Record::LastReturn(const Profile& profile, Duration moment) const {
  const auto later = std::ranges::upper_bound(renames, moment, {}, &Rename::at);
  return profile.IsJob() && !profile.habit && later != renames.begin() ? std::prev(later)->at : 0s;
}

Duration Record::LastReturnBefore(const Message& message) const {
  const bool just_before = std::ranges::any_of(renames, [&](const Rename& rename) {
    return rename.at == message.written && message.says->id <= rename.last_notification;
  });
  return LastReturn(ProfileOf(message.agent()), message.written - (just_before ? 1ms : 0ms));
}

Spans Record::Unheard(const Profile& profile) const {
  Spans unheard = away + blips;
  for (const Failure* cause : CausesAbove(profile)) {
    if (cause->blocks) unheard.Add(cause->span);
  }
  return unheard;
}

Span Record::Apparent(const Failure& failure) const {
  return {failure.span.began,
          Unheard(*failure.profile).AfterUnbroken(failure.span.ended, failure.linger)};
}

}  // namespace heartwatch::simulation
