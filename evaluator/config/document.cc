#include "evaluator/config/document.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

#include "evaluator/base/crypto.h"
#include "evaluator/base/text.h"
#include "evaluator/config/encoding.h"
#include "evaluator/config/quotes.h"

namespace heartwatch {
namespace {

using Type = YamlValue::Type;

constexpr size_t kMaxDepth = 32;
constexpr size_t kMaxExpandedBytes = 128 << 20;
constexpr size_t kBytesPerValue = 64;
constexpr int64_t kMaxMarks = 1'000'000;
constexpr std::string_view kTooLarge =
    "too large: with its aliases expanded, the limit is about a million values";

const Environment kNoVariables;

// YAML::Node would hide duplicate keys and later documents, and is several times larger.
class Builder : public YAML::EventHandler {
 public:
  Builder(Document& document, std::string_view source) : document_(document), source_(source) {}

  // `text` is the source, or the start of it. Returns what yaml-cpp finds wrong.
  std::optional<YAML::Exception> Parse(const std::string& text) {
    std::istringstream stream("\uFEFF" + text);  // So that it guesses at no other encoding.
    try {
      YAML::Parser parser(stream);
      // At a stray comma, yaml-cpp reports empty documents for ever.
      for (int documents = 0; parser.HandleNextDocument(*this); ++documents) {
        if (documents == 8) document_.Fail(1, "not valid YAML: a stray ',', or too many documents");
      }
    } catch (const YAML::Exception& error) {
      return error;
    }
    return std::nullopt;
  }

  [[nodiscard]] const YamlValue* root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Complete(document_.Add({Type::kNull, mark.line + 1, "", {}}), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) document_.Fail(mark.line + 1, "an alias contains itself");
    Complete(*anchors_[anchor], YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (const auto quote = UnclosedQuote(source_, static_cast<size_t>(mark.pos))) {
      document_.Fail(static_cast<int>(std::ranges::count(source_.substr(0, *quote), '\n')) + 1,
                     "the quote that opens here is not closed before the next entry or the end of "
                     "the file: close it, or indent the lines that continue its text");
    }
    if (!IsUtf8(text)) document_.Fail(mark.line + 1, "not valid UTF-8: save the file as UTF-8");
    Complete(document_.Add({Type::kText, mark.line + 1, text, {}, tag == "?"}), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Type::kList, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Type::kMapping, mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  void Open(Type type, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kMaxDepth) document_.Fail(mark.line + 1, "nested more than 32 deep");
    open_.emplace_back(&document_.Add({type, mark.line + 1, "", {}}), anchor);
  }

  void Close() {
    const auto [value, anchor] = open_.back();
    open_.pop_back();
    Complete(*value, anchor);
  }

  void Complete(const YamlValue& value, YAML::anchor_t anchor) {
    document_.Charge(value);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = &value;
    if (!open_.empty()) {
      open_.back().first->children.push_back(&value);
    } else if (root_ == nullptr || root_->type == Type::kNull) {
      root_ = &value;
    } else if (value.type != Type::kNull) {
      document_.Fail(value.line,
                     "a second YAML document starts here: check the indentation, or remove '---'");
    }
  }

  Document& document_;
  std::string_view source_;
  const YamlValue* root_ = nullptr;
  std::vector<std::pair<YamlValue*, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, const YamlValue*> anchors_;
};

}  // namespace

Document::Document(std::string file, std::string_view bytes, const Environment& environment,
                   Document* includer)
    : file_(std::move(file)), environment_(environment), includer_(includer) {
  const std::optional<std::string> decoded = DecodeYaml(bytes);
  if (!decoded) Fail(0, "not valid UTF-8 or UTF-16: save the file as UTF-8");
  const std::string& text = *decoded;
  // yaml-cpp can queue every token of a `[...]` or `{...}` before it reports the first.
  const auto is_mark = [](char byte) { return Contains(std::string_view("[]{},:?"), byte); };
  if (std::ranges::count_if(text, is_mark) > kMaxMarks) Fail(0, kTooLarge);
  // To yaml-cpp such a file is one line, and so all comment if it starts with one.
  if (text.find('\r') != std::string_view::npos && text.find('\n') == std::string_view::npos) {
    Fail(1, "its lines end in CR alone: save it with LF or CRLF");
  }
  Builder builder(*this, text);
  if (const std::optional<YAML::Exception> error = builder.Parse(text)) {
    // After an unclosed quote, yaml-cpp may trip on a later line before it reports the value. The
    // lines before that one show it.
    const auto at = static_cast<size_t>(error->mark.pos);
    bytes_read_ = 0;
    includer_ = nullptr;
    Builder(*this, text)
        .Parse(text.substr(0, at < text.size() ? text.rfind('\n', at) + 1 : at) + "\n");
    // What follows a colon is quoted from the file, and could be a secret.
    Fail(error->mark.line + 1, "not valid YAML: " + error->msg.substr(0, error->msg.find(':')));
  }
  root_ = builder.root() != nullptr ? builder.root() : &Add({});
}

Document::Document() : environment_(kNoVariables), root_(&Add({})) {}

const YamlValue& Document::AddText(std::string_view text, int line) {
  return Add({Type::kText, line, Replace(text, "${", "$${"), {}});
}

std::string Document::Place(int line) const {
  return line > 0 ? fmt::format("{}:{}", file_, line) : file_;
}

void Document::Fail(int line, std::string_view cause) const {
  throw ConfigError(file_.empty() ? std::string(cause) : fmt::format("{}: {}", Place(line), cause));
}

std::optional<std::string> Document::Claim(std::string name, int line) {
  const auto [claim, fresh] = Main().claims_.emplace(std::move(name), Place(line));
  return fresh ? std::nullopt : std::optional(claim->second);
}

void Document::NoteRead(std::string_view key, std::string_view text) {
  for (const std::string_view piece : {key, text}) {
    const uint64_t hash = StableHash(piece);
    for (uint64_t* digest : {&Main().digest_, &Main().part_digest_}) *digest = *digest * 31 + hash;
  }
}

void Document::Charge(const YamlValue& value) {
  size_t& meter = Main().bytes_read_;
  meter += kBytesPerValue + value.text.size();
  if (meter > kMaxExpandedBytes) {
    Fail(value.line, kTooLarge);
  }
}

}  // namespace heartwatch
