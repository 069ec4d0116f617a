// The manual's lists of settings, and the form's controls, against the one table.

#include <gtest/gtest.h>

#include <set>

#include "evaluator/base/files.h"
#include "evaluator/base/invariant.h"
#include "evaluator/config/agent_keys.h"
#include "exporter/web/assets.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

using KeySet = std::set<std::string>;

// Every second piece of `text`, between the marks.
KeySet Quoted(std::string_view text, char mark) {
  const std::vector<std::string_view> pieces = Split(text, mark);
  KeySet names;
  for (size_t i = 1; i < pieces.size(); i += 2) names.emplace(pieces[i]);
  return names;
}

// The names in one column of the manual's table with this heading, in the rows that have `word`.
KeySet Documented(const std::string& page, std::string_view heading, size_t column,
                  std::string_view word = "") {
  const std::string text =
      Must(ReadFile(HEARTWATCH_TESTS_DIRECTORY "/../docs/reference/" + page, 1 << 20));
  const std::string rest = text.substr(text.find(heading));
  KeySet names;
  const std::vector<std::string_view> rows =
      Split(std::string_view(rest).substr(0, rest.find("\n\n")), '\n');
  for (const std::string_view row : std::span(rows).subspan(1)) {
    if (Mentions(row, word)) names.merge(Quoted(Split(row, '|').at(column), '`'));
  }
  return names;
}

KeySet KeysWhere(const std::function<bool(const AgentKey&)>& holds) {
  KeySet names;
  for (const AgentKey& key : AgentKeys()) {
    if (holds(key)) names.emplace(key.name);
  }
  return names;
}

TEST(SettingsReference, ListsWhatAJobMayDeclare) {
  EXPECT_EQ(Documented("declaring.md", "| A job may declare |", 2),
            KeysWhere([](const AgentKey& key) { return key.needs == Source::kSelf; }));
}

TEST(SettingsReference, ListsTheAnnotationsOfEachObject) {
  for (const auto& row : {std::pair{"| Any object", Annotates::kAll},
                          {"| A workload", Annotates::kWorkloads},
                          {"| A CronJob", Annotates::kCronJobs}}) {
    EXPECT_EQ(Documented("kubernetes.md", "| `heartwatch/` and then |", 1, row.first),
              KeysWhere([&](const AgentKey& key) { return key.annotates == row.second; }));
  }
}

TEST(SettingsReference, TheFormHasAControlForEachFieldAndNoOther) {
  const std::string_view form = Existing(FindAsset("fields.js"), "the form").content;
  const KeySet texts = Quoted(Replace(form, R"({")", R"({"example )"), '"');  // Of JSON.
  EXPECT_EQ(KeysWhere([&](const AgentKey& key) { return texts.contains(std::string(key.name)); }),
            KeysWhere([](const AgentKey& key) { return key.form_field != FormField::kNone; }));
}

}  // namespace
}  // namespace heartwatch
