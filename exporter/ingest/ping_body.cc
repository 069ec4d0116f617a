#include "exporter/ingest/ping_body.h"

#include "evaluator/base/url.h"
#include "exporter/ingest/packet.h"

namespace heartwatch {
namespace {

void Hear(std::string_view name, std::string_view value, PingBody& body) {
  if (SameWord(name, "msg")) body.message = value;
  if (SameWord(name, "values") && value.starts_with('{')) body.values = value;
  if (!IsSignalName(name)) return;
  body.signal = Combined(body.signal, ReadNamedSignal(name, value).value_or(PingSignal()));
}

// As `curl -d state=fail -d msg=oops` sends it, and unlike a line of output with a URL in it.
bool IsForm(std::string_view text) {
  return !Contains(text, '\n') && std::ranges::all_of(Split(text, '&'), [](std::string_view part) {
    return part.find('=') < part.find_first_of(" /?:");
  });
}

}  // namespace

PingBody ReadPingBody(std::string_view body) {
  PingBody read;
  body = Trim(WithoutByteOrderMark(body));
  if (body.starts_with('{')) {
    // Not `status_code`, which in a job's output is more often that of an HTTP answer.
    constexpr auto kKeys = Names("status", "state", "exit_code", "msg", "values");
    const auto members = ReadMembers(body, kKeys);
    for (size_t i = 0; members.ok() && i < kKeys.size(); ++i) Hear(kKeys[i], (*members)[i], read);
  } else if (!body.empty() && IsForm(body)) {
    for (const std::string_view part : Split(body, '&')) {
      const auto [name, value] = DecodeParameter(part);
      Hear(name, value, read);
    }
  }
  return read;
}

}  // namespace heartwatch
