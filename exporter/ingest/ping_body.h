#pragma once

#include <string>
#include <string_view>

#include "exporter/ingest/ping_signal.h"

namespace heartwatch {

// What the body of a ping says, if it is a JSON object or a form. It can be any output at all, so
// whatever cannot be read says nothing, and is no error.
struct PingBody {
  PingSignal signal;
  std::string message;  // Its `msg`.
  std::string values;   // As a JSON object.
};

PingBody ReadPingBody(std::string_view body);

}  // namespace heartwatch
