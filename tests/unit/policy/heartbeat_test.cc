#include "evaluator/policy/heartbeat.h"

#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(AgentId, IsTrimmedAndComposed) {
  const std::pair<std::string, std::string> rows[] = {
      {"a", "a"},
      {" \tEtl 1\r\n", "Etl 1"},
      {"a-b.c_d:e@f", "a-b.c_d:e@f"},
      {"cafe\u0301", "caf\u00e9"},
      {"監視🔴", "監視🔴"},
      {Repeated("x", 200) + " ", Repeated("x", 200)},
      {Repeated("\u00e9", 100), Repeated("\u00e9", 100)},
  };
  for (const auto& [text, want] : rows) EXPECT_EQ(Must(ParseAgentId(text)), want);
}

TEST(AgentId, IsRefusedWithTheCause) {
  const std::pair<std::string, std::string> rows[] = {
      {"", "empty"},
      {" \n", "empty"},
      {Repeated("x", 201), "200 bytes"},
      {"x" + Repeated("\u00e9", 100), "200 bytes"},
      {Repeated("\u0958", 66), "200 bytes"},  // Its composed form is longer.
      {"-rf", "start with"},
      {" ..", "start with"},
      {"a/b", "slash"},
      {"a\\b", "slash"},
      {"a\nb", "control"},
      {"a\tb", "control"},
      {std::string("a\0b", 3), "control"},
      {"a\x7f", "control"},
      {"a\u0085b", "control"},
      {"a\x1b[31m", "control"},
      {"caf\xe9", "UTF-8"},
      {"a\xed\xa0\x80", "UTF-8"},
  };
  for (const auto& [text, cause] : rows) {
    EXPECT_PRED2(Mentions, Cause(ParseAgentId(text).status()), cause) << text;
  }
}

}  // namespace
}  // namespace heartwatch
