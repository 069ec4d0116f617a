#pragma once

#include <absl/functional/function_ref.h>

#include "evaluator/base/secrets.h"
#include "evaluator/policy/heartbeat.h"

// What a reporter writes freely: cleaned, blanked of secrets, and only then cut to its limit.

namespace heartwatch {

// How much of either end of a long output is searched for words.
inline constexpr size_t kSearchedEndBytes = 300'000;

// Stands where the middle of a text was dropped unread. It is ASCII's "cancel", on a line.
inline constexpr std::string_view kDroppedMiddle = "\n\x18\n";

// Whether CleanOutput may lose some of its words, so that they must be sought in the bytes.
bool MayLoseWords(std::string_view bytes);

std::string CleanMessage(std::string_view bytes, Secrets secrets);
std::string CleanOutput(std::string_view bytes, Secrets secrets);

// The secrets that a report for an agent may show.
using SecretsOf = absl::FunctionRef<Secrets(const std::string& agent)>;
inline Secrets NoSecrets(const std::string& /*agent*/) { return {}; }

// For a heartbeat whose text is still as it was sent.
void CleanFreeText(Heartbeat& beat, SecretsOf secrets_of);

// Says in the message why a part of the report could not be read.
void NoteLeftOut(Heartbeat& beat, const absl::Status& error, Secrets secrets);

}  // namespace heartwatch
