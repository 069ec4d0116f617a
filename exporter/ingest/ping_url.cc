#include "exporter/ingest/ping_url.h"

#include "evaluator/base/names.h"
#include "evaluator/base/url.h"

namespace heartwatch {
namespace {

// Whether a script may have appended a signal to this parameter. In any but heartwatch's own, as in
// `date=2027/01/02`, a slash is text. So it is in Uptime Kuma's `msg`, unless that is the `OK` that
// its URLs come with.
bool MayEndInSignal(std::string_view parameter) {
  const std::string name = Lower(parameter.substr(0, parameter.find_first_of("=/?")));
  return Contains(Names("", "create", "rid", "ping"), name) || IsSignalName(name) ||
         IsValuesName(name) || parameter.starts_with("msg=OK/") || parameter.starts_with("msg=OK?");
}

// A second `?` comes of appending `/fail?rid=...` or `?state=fail` to a URL that had a query. In a
// message, or in another's path such as `page=/find?s=1`, it is text.
std::string_view FirstParameter(std::string_view query) {
  const std::string_view whole = query.substr(0, query.find('&'));
  const std::string_view part = whole.substr(0, whole.find('?'));
  const bool is_text = Lower(part).starts_with("msg=") || Contains(part, '/');
  return is_text && !MayEndInSignal(whole) ? whole : part;
}

// Takes the signal off `create=1/fail`.
std::optional<PingSignal> TakeAppendedSignal(std::string_view& parameter) {
  const std::string_view text = parameter.substr(0, parameter.find_last_not_of('/') + 1);
  const size_t slash = text.rfind('/');
  if (slash == std::string_view::npos || !MayEndInSignal(parameter)) return std::nullopt;
  const std::optional<PingSignal> signal = ParseSignal(PercentDecode(text.substr(slash + 1)));
  if (signal) parameter = text.substr(0, slash);
  return signal;
}

}  // namespace

std::optional<std::string> PingUrl::Find(std::string_view name) const {
  std::optional<std::string> last;
  for (const auto& [given, value] : parameters) {
    if (SameWord(given, name)) last = value;
  }
  return last;
}

bool IsValuesName(std::string_view name) {
  const std::string field = Lower(name.substr(0, name.find('.')));
  return field == "values" || field == "value";
}

std::optional<PingUrl> ParsePingUrl(std::span<const std::string> segments, std::string_view query) {
  PingUrl url;
  for (const std::string& segment : segments) {
    if (Trim(segment).empty()) continue;
    const std::optional<PingSignal> signal = ParseSignal(segment);
    if (!signal) return std::nullopt;
    url.signals.push_back(*signal);
  }
  while (!query.empty()) {
    std::string_view parameter = FirstParameter(query);
    query.remove_prefix(std::min(parameter.size() + 1, query.size()));
    if (const auto signal = TakeAppendedSignal(parameter)) url.signals.push_back(*signal);
    url.parameters.push_back(DecodeParameter(parameter));
  }
  return url;
}

}  // namespace heartwatch
