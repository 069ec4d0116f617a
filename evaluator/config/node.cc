#include "evaluator/config/node.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/base/url.h"

namespace heartwatch {
namespace {

using Type = YamlValue::Type;

constexpr size_t kMaxSecretBytes = 16384;
constexpr int kMaxMergeDepth = 32;

std::string_view Describe(Type type) {
  return Names("nothing", "a single value", "a list", "a mapping")[static_cast<size_t>(type)];
}

// `token:abc`, typed without its space, is a key that holds a secret.
std::string Quotable(std::string_view word) {
  return Shorten(OneLine(word.substr(0, word.find_first_of(":= "))), 40);
}

std::string Folded(std::string_view key) { return Replace(Replace(Lower(key), "_", ""), "-", ""); }

}  // namespace

Node::Node(Document& document, const YamlValue& value, std::string key)
    : document_(&document), value_(&value), key_(std::move(key)) {
  document.Charge(value);
}

void Node::Fail(std::string_view cause) const {
  document_->Fail(value_->line, key_.empty() ? cause : fmt::format("{}: {}", key_, cause));
}

void Node::FailUnknown(std::string_view what, std::string_view word,
                       const std::vector<std::string>& valid) const {
  const std::string advice = valid.empty()
                                 ? "none is defined"
                                 : fmt::format("did you mean '{}'?", NearestWord(word, valid));
  Fail(fmt::format("unknown {} '{}'; {}", what, Quotable(word), advice));
}

void Node::Expect(Type type) const {
  if (value_->type == type) return;
  const bool unquoted = type == Type::kText && !IsNull();
  Fail(fmt::format("expected {}, found {}{}", Describe(type), Describe(value_->type),
                   unquoted ? " (text that starts with { or [ needs quotes)" : ""));
}

std::string Node::Text() const {
  Expect(Type::kText);
  std::string text;
  std::string_view rest = value_->text;
  for (size_t start = rest.find("${"); start != std::string_view::npos; start = rest.find("${")) {
    text += rest.substr(0, start);
    const bool escaped = start > 0 && rest[start - 1] == '$';
    rest.remove_prefix(start + 2);
    if (escaped) {
      text += '{';
      continue;
    }
    const size_t end = rest.find('}');
    if (end == std::string_view::npos) Fail("'${' is never closed; write '$${' for a literal one");
    const auto variable = document_->environment().find(rest.substr(0, end));
    if (variable == document_->environment().end()) {
      Fail(fmt::format("the environment variable {} is not set", Quotable(rest.substr(0, end))));
    }
    text += variable->second;
    rest.remove_prefix(end + 1);
  }
  text += rest;
  if (!IsUtf8(text) || text.find('\0') != std::string::npos) Fail("not valid UTF-8 text");
  document_->NoteRead(key_, Trim(text));
  return text;
}

std::string Node::NonEmptyText() const {
  std::string text(Trim(Text()));
  if (text.empty()) Fail("must not be empty");
  if (OneLine(text) != text) Fail("must be one line, without control characters");
  return text;
}

std::string Node::Path() const {
  if (document_->sealed()) Fail("a draft cannot name a file");
  return std::filesystem::path(document_->file()).parent_path() / NonEmptyText();
}

std::string Node::Url() const {
  std::string url = NonEmptyText();
  if (!ParseUrl(url)) Fail("expected a URL that starts with http:// or https://");
  return url;
}

Duration Node::AsDuration(Duration least) const {
  const Duration duration = Check(ParseDuration(Text()));
  if (duration < least) Fail("must be at least " + FormatDuration(least));
  return duration;
}

int64_t Node::Integer(int64_t least, int64_t most) const {
  const std::optional<int64_t> number = ParseInteger(Text());
  if (!number) Fail("expected a whole number");
  if (*number < least) Fail(fmt::format("must be at least {}", least));
  if (*number > most) Fail(fmt::format("must be at most {}", most));
  return *number;
}

bool Node::Bool() const {
  const std::optional<bool> value = ParseBool(Text());
  if (!value) Fail("expected true or false");
  return *value;
}

std::string Node::OneOf(const std::vector<std::string>& names, std::string_view what) const {
  std::string name = Composed(NonEmptyText());
  if (!Contains(names, name)) FailUnknown(what, value_->text, names);
  return name;
}

size_t Node::IndexIn(const std::vector<std::string>& words) const {
  const std::string text(Trim(Text()));
  for (size_t i = 0; i < words.size(); ++i) {
    if (SameWord(text, words[i])) return i;
  }
  FailUnknown("value", value_->text, words);
}

void Node::LimitItems(size_t count) const {
  if (count > document_->most_items())
    Fail(fmt::format("may have at most {} items", document_->most_items()));
}

std::vector<Node> Node::Items() const {
  if (!IsList()) return {*this};
  LimitItems(value_->children.size());
  std::vector<Node> items;
  for (const YamlValue* child : value_->children) items.emplace_back(*document_, *child, key_);
  return items;
}

// A mapping's own keys win over merged ones, and earlier merged ones over later.
Node::Pairs Node::MergedPairs(bool any_case, int depth) const {
  if (IsNull()) return {};
  Expect(Type::kMapping);
  if (depth > kMaxMergeDepth) Fail("'<<' is nested more than 32 deep");
  Pairs pairs;
  std::set<std::string> seen;
  const auto add = [&](const YamlValue* key, const YamlValue* value) {
    document_->Charge(*key);
    const bool fresh = seen.insert(any_case ? Folded(key->text) : Composed(key->text)).second;
    if (fresh) pairs.emplace_back(key, value);
    return fresh;
  };
  std::vector<Node> merged;
  for (size_t i = 0; i + 1 < value_->children.size(); i += 2) {
    const Node key(*document_, *value_->children[i], key_);
    key.Expect(Type::kText);
    if (key.Unexpanded() == "<<") {
      for (Node& source : Node(*document_, *value_->children[i + 1], "<<").Items()) {
        merged.push_back(std::move(source));
      }
    } else if (!add(key.value_, value_->children[i + 1])) {
      key.Fail(fmt::format("duplicate key '{}'", Quotable(key.Unexpanded())));
    }
  }
  for (const Node& source : merged) {
    for (const auto& [key, value] : source.MergedPairs(any_case, depth + 1)) add(key, value);
  }
  return pairs;
}

std::vector<std::pair<std::string, Node>> Node::Entries() const {
  LimitItems(value_->children.size() / 2);
  std::vector<std::pair<std::string, Node>> entries;
  for (const auto& [key, value] : MergedPairs(false, 0)) {
    std::string name = Composed(Node(*document_, *key, key_).NonEmptyText());
    entries.emplace_back(std::move(name), Node(*document_, *value, Quotable(key->text)));
  }
  return entries;
}

Fields Node::AsFields(const std::vector<std::string>& keys) const {
  std::map<std::string, Node, std::less<>> values;
  for (const auto& [key, value] : MergedPairs(true, 0)) {
    const std::string& word = key->text;
    if (key_.empty() && word.starts_with("x-")) continue;  // A place for anchors.
    const auto known =
        std::ranges::find_if(keys, [&](const std::string& other) { return SameWord(word, other); });
    if (known == keys.end()) Node(*document_, *key, key_).FailUnknown("key", word, keys);
    values.emplace(*known, Node(*document_, *value, *known));
  }
  return {*this, std::move(values)};
}

void Node::Claim(const std::string& what, const std::string& secret) const {
  if (const auto other = document_->Claim(what + '\n' + secret, value_->line)) {
    Fail(fmt::format("duplicate {}: also at {}", what, *other));
  }
}

Node Node::Literal(std::string_view text) const {
  return {*document_, document_->AddText(text, value_->line), key_};
}

std::optional<Node> Fields::Find(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end() || found->second.IsNull()) return std::nullopt;
  return found->second;
}

Node Fields::Require(std::string_view key) const {
  std::optional<Node> node = Find(key);
  if (!node) mapping_.Fail(fmt::format("'{}' is required", key));
  return *std::move(node);
}

std::vector<Node> Fields::ItemsOf(std::string_view key) const {
  std::vector<Node> items;
  if (const std::optional<Node> list = Find(key)) items = list->Items();
  for (const Fields& part : parts_) std::ranges::move(part.ItemsOf(key), std::back_inserter(items));
  return items;
}

std::vector<std::pair<std::string, Node>> Fields::EntriesOf(std::string_view key) const {
  std::vector<std::pair<std::string, Node>> entries;
  if (const std::optional<Node> mapping = Find(key)) entries = mapping->Entries();
  for (const Fields& part : parts_) {
    std::ranges::move(part.EntriesOf(key), std::back_inserter(entries));
  }
  std::map<std::string_view, const Node*> first;
  for (const auto& [name, node] : entries) {
    if (const auto [other, fresh] = first.emplace(name, &node); !fresh) {
      node.Fail(fmt::format("duplicate name under '{}': also at {}", key, other->second->Place()));
    }
  }
  return entries;
}

std::optional<Node> Fields::FindSecret(const std::string& key) const {
  const std::optional<Node> file = Find(key + "_file");
  // Taking a blank secret for none would leave open what it was meant to protect.
  if (!file) return values_.contains(key) ? std::optional(values_.at(key)) : std::nullopt;
  if (Find(key)) file->Fail(fmt::format("give '{0}' or '{0}_file', not both", key));
  const absl::StatusOr<std::string> content = ReadFile(file->Path(), kMaxSecretBytes);
  // The secret itself may have been given in place of its path.
  if (!content.ok())
    file->Fail(Replace(Cause(content.status()), file->Path(), "cannot read the file"));
  return file->Literal(WithoutByteOrderMark(*content));
}

Node Fields::RequireSecret(const std::string& key) const {
  std::optional<Node> node = FindSecret(key);
  if (!node) mapping_.Fail(fmt::format("'{0}' or '{0}_file' is required", key));
  return *std::move(node);
}

std::optional<Node> FindVariable(Document& environment, const std::string& name) {
  const auto found = environment.environment().find(name);
  if (found == environment.environment().end() || Trim(found->second).empty()) return std::nullopt;
  return Node(environment, environment.AddText(found->second, 0), name);
}

}  // namespace heartwatch
