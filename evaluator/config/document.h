#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace heartwatch {

using Environment = std::map<std::string, std::string, std::less<>>;

// Thrown while reading a configuration, and never out of it.
class ConfigError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct YamlValue {
  enum class Type : uint8_t { kNull, kText, kList, kMapping };
  Type type = Type::kNull;
  int line = 0;
  std::string text;
  std::vector<const YamlValue*> children;  // A mapping's keys and values alternate.
  bool bare = false;  // Text with no quotes or tag, which YAML may read as a number.
};

// A parsed YAML file. Aliases share the value that they name.
class Document {
 public:
  // An included file shares the meter, the digest and the claims of its `includer`.
  Document(std::string file, std::string_view bytes, const Environment& environment,
           Document* includer = nullptr);

  // One with no file and no variables, for values that are added. Its errors name no place.
  Document();

  // "file:line", or the name alone for what has no lines.
  [[nodiscard]] std::string Place(int line) const;
  [[noreturn]] void Fail(int line, std::string_view cause) const;

  // Reading is metered, because a few aliases can stand for billions of values.
  void Charge(const YamlValue& value);

  // `digest` covers every key and value that has been read so far, in order.
  void NoteRead(std::string_view key, std::string_view text);
  [[nodiscard]] uint64_t digest() const { return digest_; }

  // A digest of only what has been read since the last call.
  uint64_t TakePartDigest() { return std::exchange(part_digest_, 0); }

  // Adds a value that is not in the file.
  YamlValue& Add(YamlValue value) { return values_.emplace_back(std::move(value)); }

  // Likewise, text in which `${` is only that.
  const YamlValue& AddText(std::string_view text, int line);

  // Notes that `name` is declared at `line`. Returns the earlier place, in any file, if there is
  // one.
  std::optional<std::string> Claim(std::string name, int line);

  // It has come over the network, and so may name no file.
  void Seal() { sealed_ = true; }
  [[nodiscard]] bool sealed() const { return sealed_; }

  // In one list or mapping. A file is the operator's own, and has no such limit.
  [[nodiscard]] size_t most_items() const { return file_.empty() ? 256 : SIZE_MAX; }

  [[nodiscard]] const YamlValue& root() const { return *root_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }

 private:
  Document& Main() { return includer_ != nullptr ? *includer_ : *this; }

  std::string file_;
  const Environment& environment_;
  std::deque<YamlValue> values_;
  const YamlValue* root_ = nullptr;
  size_t bytes_read_ = 0;
  std::map<std::string, std::string> claims_;
  Document* includer_ = nullptr;
  bool sealed_ = false;
  uint64_t digest_ = 0;
  uint64_t part_digest_ = 0;
};

}  // namespace heartwatch
