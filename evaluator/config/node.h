#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "evaluator/base/names.h"
#include "evaluator/base/status.h"
#include "evaluator/base/time.h"
#include "evaluator/config/document.h"

namespace heartwatch {

class Fields;

// A value of the configuration, read as the type that its key needs. Anything wrong throws a
// ConfigError with file, line and key. Errors quote names but never values, which can be secret.
class Node {
 public:
  Node(Document& document, const YamlValue& value, std::string key);

  [[noreturn]] void Fail(std::string_view cause) const;

  template <class Value>
  [[nodiscard]] Value Check(absl::StatusOr<Value> result) const {
    if (!result.ok()) Fail(Cause(result.status()));
    return *std::move(result);
  }

  // With `${NAME}` expanded.
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] std::string NonEmptyText() const;
  [[nodiscard]] std::string Path() const;  // Relative to the file's directory.
  [[nodiscard]] std::string Url() const;
  [[nodiscard]] Duration AsDuration(Duration least = 1ms) const;
  [[nodiscard]] int64_t Integer(int64_t least, int64_t most = INT64_MAX) const;
  [[nodiscard]] bool Bool() const;

  // Fails, suggesting the nearest, unless the text is one of `names`.
  [[nodiscard]] std::string OneOf(const std::vector<std::string>& names,
                                  std::string_view what) const;

  // Which of the fixed `words` it is, in any letter case.
  [[nodiscard]] size_t IndexIn(const std::vector<std::string>& words) const;

  template <class Enum>
  [[nodiscard]] Enum As() const {
    return static_cast<Enum>(IndexIn(AllNames<Enum>()));
  }

  // A list's items. Any other value stands for a list of one.
  [[nodiscard]] std::vector<Node> Items() const;

  // Fails if the value has more items than a declaration's may.
  void LimitItems(size_t count) const;

  // A mapping whose keys the user chooses, with `<<` merged in.
  [[nodiscard]] std::vector<std::pair<std::string, Node>> Entries() const;

  // A mapping with these keys only, in any letter case.
  [[nodiscard]] Fields AsFields(const std::vector<std::string>& keys) const;

  // Fails with both places if any file has declared `what` before. A `secret` tells several apart,
  // and is not shown.
  void Claim(const std::string& what, const std::string& secret = "") const;

  // A value from elsewhere, whose errors point here.
  [[nodiscard]] Node Literal(std::string_view text) const;

  [[nodiscard]] bool IsList() const { return value_->type == YamlValue::Type::kList; }
  [[nodiscard]] bool IsMapping() const { return value_->type == YamlValue::Type::kMapping; }
  [[nodiscard]] bool IsBare() const { return value_->bare; }
  [[nodiscard]] bool IsNull() const { return value_->type == YamlValue::Type::kNull; }
  [[nodiscard]] const std::string& Unexpanded() const { return value_->text; }
  [[nodiscard]] std::string Place() const { return document_->Place(value_->line); }

 private:
  using Pairs = std::vector<std::pair<const YamlValue*, const YamlValue*>>;

  [[noreturn]] void FailUnknown(std::string_view what, std::string_view word,
                                const std::vector<std::string>& valid) const;
  void Expect(YamlValue::Type type) const;
  [[nodiscard]] Pairs MergedPairs(bool any_case, int depth) const;

  Document* document_;
  const YamlValue* value_;
  std::string key_;
};

class Fields {
 public:
  Fields(Node mapping, std::map<std::string, Node, std::less<>> values)
      : mapping_(std::move(mapping)), values_(std::move(values)) {}

  [[noreturn]] void Fail(std::string_view cause) const { mapping_.Fail(cause); }

  // An empty value is the same as none.
  [[nodiscard]] std::optional<Node> Find(std::string_view key) const;
  [[nodiscard]] Node Require(std::string_view key) const;

  // Adds the lists and mappings of another file to those of this one.
  void Append(Fields part) { parts_.push_back(std::move(part)); }

  // Of the list or the mapping at `key`; none if there is none.
  [[nodiscard]] std::vector<Node> ItemsOf(std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<std::string, Node>> EntriesOf(std::string_view key) const;

  // `key`, or the content of the file that `key_file` names: one trimmed line.
  [[nodiscard]] std::optional<Node> FindSecret(const std::string& key) const;
  [[nodiscard]] Node RequireSecret(const std::string& key) const;

 private:
  Node mapping_;
  std::map<std::string, Node, std::less<>> values_;
  std::vector<Fields> parts_;
};

// A variable of the environment, unless it is unset or blank.
std::optional<Node> FindVariable(Document& environment, const std::string& name);

}  // namespace heartwatch
