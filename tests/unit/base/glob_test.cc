#include "evaluator/base/glob.h"

#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(Glob, MatchesWholeIdsAsAShellDoes) {
  const struct {
    const char* glob;
    const char* id;
    bool want;
  } rows[] = {
      {"caf?", "café", true},
      {"worker-*", "worker-", true},
      {"worker-*", "my-worker-1", false},
      {"worker", "worker-1", false},
      {"worker-*", "Worker-1", false},
      {"w?", "w1", true},
      {"w?", "w12", false},
      {"w[1-3]", "w3", true},
      {"w[1-3]", "w4", false},
      {"job[1]", "job[1]", true},
      {"*é", "café", true},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(GlobMatches(row.glob, row.id), row.want) << row.glob << " " << row.id;
  }
}

TEST(GlobSet, AgreesWithTryingEveryGlob) {
  std::mt19937 random(1);
  const auto word = [&](const std::vector<std::string>& pieces) {
    std::string text;
    for (int length = Roll(random, 1, 5); length > 0; --length) {
      text += pieces[random() % pieces.size()];
    }
    return text;
  };
  size_t matches = 0;
  for (int round = 0; round < 200; ++round) {
    GlobSet set;
    std::vector<std::string> globs(20);
    for (size_t i = 0; i < globs.size(); ++i) {
      globs[i] = word({"a", "b", "ab", "é", "*", "*", "?", "[ab]", "[!a]", "[", "]", "\\"});
      set.Add(globs[i], static_cast<int64_t>(i / 2));
    }
    std::vector<std::string> ids = globs;
    while (ids.size() < 60) ids.push_back(word({"a", "a", "b", "b", "é", "*", "["}));
    for (const std::string& id : ids) {
      std::vector<int64_t> want;
      for (size_t i = 0; i < globs.size(); i += 2) {
        if (GlobMatches(globs[i], id) || GlobMatches(globs[i + 1], id)) {
          want.push_back(static_cast<int64_t>(i / 2));
        }
      }
      ASSERT_EQ(set.Match(id), want) << id << " against " << Join(globs, " ");
      matches += want.size();
    }
  }
  EXPECT_GT(matches, 10'000U) << "too few matches to show anything";
}

}  // namespace
}  // namespace heartwatch
