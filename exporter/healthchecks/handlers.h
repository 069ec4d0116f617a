#pragma once

#include <fmt/core.h>

#include "exporter/api/call.h"

namespace heartwatch::healthchecks {

struct KeyedCall : Call {
  ConfigPtr held;  // Keeps `config` for as long as a copy of the call streams its answer.
  std::string body;

  [[nodiscard]] const std::string& version() const { return request.path()[1]; }
};

// checks.cc
Answer ListChecks(KeyedCall& call);
Answer GetCheck(KeyedCall& call);
Answer DeleteCheck(KeyedCall& call);
Answer PauseCheck(KeyedCall& call);
Answer ResumeCheck(KeyedCall& call);

// writing.cc
Answer CreateCheck(KeyedCall& call);
Answer UpdateCheck(KeyedCall& call);

// channels.cc
Answer ListChannels(KeyedCall& call);

// history.cc
Answer ListPings(KeyedCall& call);
Answer GetPingBody(KeyedCall& call);
Answer ListFlips(KeyedCall& call);

}  // namespace heartwatch::healthchecks
