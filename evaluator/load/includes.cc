#include "evaluator/load/includes.h"

#include <set>

#include "evaluator/base/files.h"
#include "evaluator/config/key_tables.h"
#include "evaluator/load/find_files.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxIncludedFiles = 10'000;
constexpr size_t kMaxIncludedBytes = 32 << 20;

Fields TopOf(Document& file) {
  std::vector<std::string> keys = KeyNames(KeyTable::kService);
  AddMissing(KeyNames(KeyTable::kTeam), keys);
  return Node(file, file.root(), "").AsFields(keys);
}

std::string_view WhyOnlyInMainFile(std::string_view key) {
  if (key == "include") return "an included file cannot include others: list them in the main file";
  if (key == "defaults")
    return "only the main file can have it: use a 'match' entry under 'agents'";
  return "it is for the whole service, so only the main file can have it";
}

std::string ReadPattern(const Node& node) {
  std::string pattern = node.NonEmptyText();
  // Read as plain wildcards, these would leave files out without a word.
  if (pattern.find("**") != std::string::npos || pattern.find('{') != std::string::npos) {
    node.Fail("'**' and '{a,b}' are not patterns here: give a list, with '*' for each level");
  }
  return pattern;
}

// The same by whichever path or link the file is reached.
std::filesystem::path IdentityOf(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path real = canonical(file, error);
  return error ? file : real;
}

}  // namespace

ConfigFiles::ConfigFiles(Document& main) : main_(main), top_(TopOf(main)) {
  const std::filesystem::path file = main.file();
  std::set<std::filesystem::path> seen;
  for (const Node& pattern : top_.ItemsOf("include")) {
    if (seen.empty()) seen.insert(IdentityOf(file));
    for (const auto& path : pattern.Check(FindFiles(file.parent_path(), ReadPattern(pattern)))) {
      if (seen.insert(IdentityOf(path)).second) Include(pattern, path);
    }
  }
}

void ConfigFiles::Include(const Node& pattern, const std::string& path) {
  if (documents_.size() == kMaxIncludedFiles) pattern.Fail("more than 10,000 files");
  if (OneLine(path) != path) pattern.Fail(OneLine(path) + ": its name is not plain UTF-8 text");
  const std::string yaml = pattern.Check(ReadFile(path, kMaxFileBytes));
  bytes_ += yaml.size();
  if (bytes_ > kMaxIncludedBytes) pattern.Fail("the files are larger than 32 MiB together");

  Fields part = TopOf(documents_.emplace_back(path, yaml, main_.environment(), &main_));
  for (const std::string& key : KeyNames(KeyTable::kService)) {
    if (const auto node = part.Find(key)) node->Fail(WhyOnlyInMainFile(key));
  }
  included_[path] = std::ranges::none_of(KeyNames(KeyTable::kTeam),
                                         [&](auto& key) { return part.Find(key).has_value(); });
  top_.Append(std::move(part));
}

}  // namespace heartwatch
