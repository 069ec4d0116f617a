#pragma once

#include <fmt/core.h>

#include "exporter/api/call.h"

namespace heartwatch::healthchecks {

// Such as "v3".
inline const std::string& VersionOf(const Call& call) { return call.request.path()[1]; }

// checks.cc
Answer ListChecks(Call& call);
Answer GetCheck(Call& call);
Answer DeleteCheck(Call& call);
Answer PauseCheck(Call& call);
Answer ResumeCheck(Call& call);
Answer CreateCheck(Call& call);
Answer UpdateCheck(Call& call);

// badges.cc
Answer ListBadges(Call& call);
Answer GetTagBadge(Call& call);
Answer GetCheckBadge(Call& call);

// channels.cc
Answer ListChannels(Call& call);

// history.cc
Answer ListPings(Call& call);
Answer GetPingBody(Call& call);
Answer ListFlips(Call& call);

}  // namespace heartwatch::healthchecks
