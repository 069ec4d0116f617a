#include "evaluator/base/secrets.h"

#include <array>

#include "evaluator/base/text.h"

namespace heartwatch {
namespace {

constexpr std::string_view kBlanked = "[secret]";
constexpr size_t kShortestTellingStart = 4;

using Ranges = std::vector<std::pair<size_t, size_t>>;

void FindEach(std::string_view text, std::string_view part, Ranges& found) {
  if (part.empty()) return;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    found.emplace_back(at, at + part.size());
  }
}

// The ranges to redact, in order. If there are any, earlier "[secret]" marks are included.
Ranges FindSecrets(std::string_view text, Secrets secrets) {
  Ranges found;
  for (const std::string& secret : secrets) FindEach(text, secret, found);
  if (!found.empty()) FindEach(text, kBlanked, found);
  std::ranges::sort(found);
  return found;
}

std::string Blank(std::string text, const Ranges& found) {
  if (found.empty()) return text;
  std::string blanked;
  size_t done = 0;
  for (const auto& [begin, end] : found) {
    if (begin >= done) blanked.append(text, done, begin - done).append(kBlanked);
    done = std::max(done, end);
  }
  return blanked.append(text, done);
}

}  // namespace

std::string Redact(std::string text, Secrets secrets) {
  const Ranges found = FindSecrets(text, secrets);
  return Blank(std::move(text), found);
}

std::string RedactAround(std::string text, std::string_view ignored, Secrets secrets) {
  if (secrets.empty()) return text;
  std::array<bool, 256> is_ignored{};
  for (const char byte : ignored) is_ignored[static_cast<unsigned char>(byte)] = true;
  const auto ignores = [&](char byte) { return is_ignored[static_cast<unsigned char>(byte)]; };
  std::string joined = text;
  std::erase_if(joined, ignores);
  Ranges found = FindSecrets(joined, secrets);
  if (found.empty()) return text;
  std::vector<size_t> places;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!ignores(text[at])) places.push_back(at);
  }
  for (auto& [begin, end] : found)
    std::tie(begin, end) = std::pair(places[begin], places[end - 1] + 1);
  return Blank(std::move(text), found);
}

// Redacts before cleaning too, since an unfinished colour code swallows the letter after it.
std::string Scrub(std::string bytes, Secrets secrets) {
  bytes = Redact(std::move(bytes), secrets);
  if (IsPrintableAscii(bytes)) return bytes;
  return Redact(CleanText(bytes), secrets);
}

std::string RedactCutEnd(std::string text, Secrets secrets) {
  size_t longest = 0;
  for (const std::string_view secret : secrets) {
    for (size_t length = kShortestTellingStart; length < secret.size(); ++length) {
      if (text.ends_with(secret.substr(0, length))) longest = std::max(longest, length);
    }
  }
  if (longest > 0) text.replace(text.size() - longest, longest, kBlanked);
  return text;
}

}  // namespace heartwatch
