#include "exporter/ingest/ping_signal.h"

#include "evaluator/base/names.h"
#include "evaluator/base/status.h"
#include "exporter/ingest/exit_status.h"
#include "exporter/ingest/status_words.h"

namespace heartwatch {
namespace {

constexpr auto kWordNames = Names("status", "state");
constexpr auto kExitCodeNames = Names("s", "status_code", "exit_code");

// Empty if `name` is none of them.
std::string_view NameAmong(std::span<const std::string_view> names, std::string_view name) {
  if (name.starts_with('_')) return "";  // As `__s`, which link trackers add.
  const auto found = std::ranges::find_if(names, [&](auto own) { return SameWord(name, own); });
  return found == names.end() ? "" : *found;
}

std::optional<PingSignal> SignalOfWord(std::string_view text) {
  const std::optional<StatusWord> word = ParseStatusWord(text);
  if (!word) return std::nullopt;
  if (word == StatusWord::kStart) return PingSignal{PingSignal::Kind::kStart};
  return word == StatusWord::kFail ? PingSignal{PingSignal::Kind::kFail} : PingSignal();
}

std::optional<PingSignal> SignalOfExitCode(std::string_view text) {
  text = Trim(text);
  if (const auto code = ParseExitStatus(text)) return PingSignal{PingSignal::Kind::kFinish, code};
  const bool too_large = IsDigits(text.substr(text.starts_with('-') ? 1 : 0));
  return too_large ? std::optional(PingSignal{PingSignal::Kind::kFail}) : std::nullopt;
}

}  // namespace

PingSignal Combined(const PingSignal& first, const PingSignal& second) {
  using enum PingSignal::Kind;
  const PingSignal::Kind kind = std::max(first.kind, second.kind);
  for (const std::optional<int64_t>& code : {first.exit_code, second.exit_code}) {
    if (code.value_or(0) != 0) return {kind == kFail ? kFail : kFinish, code};
  }
  if (kind != kFinish) return {kind};
  return first.exit_code ? first : second;
}

std::optional<PingSignal> ParseSignal(std::string_view text) {
  if (Lower(Trim(text)) == "log") return PingSignal{PingSignal::Kind::kLog};
  const std::optional<PingSignal> word = SignalOfWord(text);
  return word ? word : SignalOfExitCode(text);
}

bool IsSignalName(std::string_view name) {
  return !NameAmong(kWordNames, name).empty() || !NameAmong(kExitCodeNames, name).empty();
}

absl::StatusOr<PingSignal> ReadNamedSignal(std::string_view name, std::string_view value) {
  if (const std::string_view own = NameAmong(kWordNames, name); !own.empty()) {
    if (const std::optional<PingSignal> signal = SignalOfWord(value)) return *signal;
    return Explained(own, absl::InvalidArgumentError("expected one of " + StatusWords()));
  }
  if (const std::optional<PingSignal> signal = SignalOfExitCode(value)) return *signal;
  return Explained(NameAmong(kExitCodeNames, name),
                   absl::InvalidArgumentError("expected an exit code, or a signal's name"));
}

}  // namespace heartwatch
