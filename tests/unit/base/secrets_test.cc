#include "evaluator/base/secrets.h"

#include <gtest/gtest.h>

#include "evaluator/base/text.h"
#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

TEST(Scrub, BlanksEveryCopyOfEachSecret) {
  const std::vector<std::string> secrets{"hunter2", "", "sword", "swordfish", "fishing", "secret"};
  const std::pair<const char*, const char*> rows[] = {
      {"hunter2 swordfish/hunter2", "[secret] [secret]/[secret]"},
      {"a swordfishing trip", "a [secret] trip"},
      {"hun\x1b[1;31mter\r2\x1b[0m!", "[secret]!"},
      {"[secret] secret\n", "[secret] [secret]\n"},
  };
  for (const auto& [bytes, text] : rows) EXPECT_EQ(Scrub(bytes, secrets), text);
  EXPECT_FALSE(Mentions(Scrub("\x1b[hunter2", secrets), "unter2"));
}

TEST(RedactCutEnd, BlanksTheStartOfASecret) {
  const std::vector<std::string> secrets{"swordfish"};
  EXPECT_EQ(RedactCutEnd("a swordfis", secrets), "a [secret]");
  EXPECT_EQ(RedactCutEnd("two swords", secrets), "two swords");
}

}  // namespace
}  // namespace heartwatch
