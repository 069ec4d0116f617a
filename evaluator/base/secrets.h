#pragma once

#include <span>
#include <string>
#include <string_view>

// Redact text before cutting it: the part of a secret that a cut leaves cannot be recognised.

namespace heartwatch {

using Secrets = std::span<const std::string>;

// Replaces each secret with "[secret]", even where they overlap. Doing it again changes nothing.
std::string Redact(std::string text, Secrets secrets);

// CleanText and Redact. It also finds a secret that colour codes had broken up.
std::string Scrub(std::string bytes, Secrets secrets);

// Like Redact, for secrets that bytes of `ignored` may break up. Such bytes go with the secret.
std::string RedactAround(std::string text, std::string_view ignored, Secrets secrets);

// For scrubbed text whose source was cut off: redacts the start of a secret at its end.
std::string RedactCutEnd(std::string text, Secrets secrets);

}  // namespace heartwatch
