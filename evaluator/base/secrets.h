#pragma once

#include <span>
#include <string>
#include <string_view>

// Text is blanked before it is cut: what a cut leaves of a secret can no longer be recognised.

namespace heartwatch {

using Secrets = std::span<const std::string>;

// Puts "[secret]" in place of each, even where they overlap. Doing it again changes nothing.
std::string Redact(std::string text, Secrets secrets);

// CleanText and Redact. It also finds a secret that colours had broken up.
std::string Scrub(std::string bytes, Secrets secrets);

// Redact, for secrets that bytes of `ignored` may break up. Those inside one go with it.
std::string RedactAround(std::string text, std::string_view ignored, Secrets secrets);

// For scrubbed text whose source was cut off: blanks the start of a secret at its end.
std::string RedactCutEnd(std::string text, Secrets secrets);

}  // namespace heartwatch
