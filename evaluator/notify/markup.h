#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heartwatch {

enum class Dialect : uint8_t {
  kPlain,
  kChat,  // Plain, for a service that finds mentions and links even there.
  kMarkdown,
  kSlack,
};

// Writes for one service's dialect. Whatever passes through here stays text: it cannot ping anyone,
// make a link or end the markup around it.
class Markup {
 public:
  explicit Markup(Dialect dialect) : dialect_(dialect) {}

  [[nodiscard]] std::string Text(std::string_view text) const;
  [[nodiscard]] std::string Bold(std::string_view text) const;
  [[nodiscard]] std::string Code(std::string_view text) const;   // One line.
  [[nodiscard]] std::string Words(std::string_view text) const;  // One line that a user wrote.
  [[nodiscard]] std::string Quote(std::string_view text) const;  // One line.
  [[nodiscard]] std::string Block(std::string_view text) const;
  [[nodiscard]] std::string Link(std::string_view label, std::string_view url) const;

 private:
  [[nodiscard]] bool Plain() const {
    return dialect_ == Dialect::kPlain || dialect_ == Dialect::kChat;
  }
  [[nodiscard]] std::string Defused(std::string_view text) const;

  Dialect dialect_;
};

}  // namespace heartwatch
