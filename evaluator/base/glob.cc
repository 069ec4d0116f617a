#include "evaluator/base/glob.h"

#include <fnmatch.h>

#include <clocale>
#include <cstring>

namespace heartwatch {
namespace {

constexpr std::string_view kSpecial = "*?[\\";

// The longest run of plain characters, which every id that fits must contain.
std::string_view LongestLiteral(std::string_view glob) {
  glob = glob.substr(0, glob.find_first_of("[\\"));
  std::string_view longest = glob.substr(0, 0);
  for (size_t start = 0; start < glob.size();) {
    const size_t end = std::min(glob.find_first_of(kSpecial, start), glob.size());
    if (end - start > longest.size()) longest = glob.substr(start, end - start);
    start = end + 1;
  }
  return longest;
}

}  // namespace

bool GlobMatches(const std::string& glob, const std::string& id) {
  if (glob == id) return true;
  // Compare the literal prefix by hand, since fnmatch is slow even for that.
  const size_t plain = std::strcspn(glob.c_str(), std::string(kSpecial).c_str());
  if (plain == glob.size() || id.compare(0, plain, glob, 0, plain) != 0) return false;

  // `?` is one character, not one byte. ASCII is much quicker in the default locale.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(IsPrintableAscii(id) ? nullptr : kUtf8);
  const bool fits = fnmatch(glob.c_str() + plain, id.c_str() + plain, 0) == 0;
  uselocale(before);
  return fits;
}

std::string LiteralPrefix(std::string_view glob) {
  return std::string(glob.substr(0, glob.find_first_of(kSpecial)));
}

std::optional<std::string> OnlyMatch(std::string_view glob) {
  std::string id;
  for (size_t i = 0; i < glob.size(); ++i) {
    const bool escaped = glob[i] == '\\' && i + 1 < glob.size();
    if (!escaped && Contains(kSpecial, glob[i])) return std::nullopt;
    id += glob[escaped ? ++i : i];
  }
  return id;
}

void GlobSet::Add(std::string glob, int64_t tag) {
  const std::string literal(LongestLiteral(glob));
  Index& index = glob.starts_with(literal) ? prefixes_ : anywhere_;
  index.lengths.insert(literal.size());
  index.by_literal[literal].push_back({std::move(glob), tag});
}

void GlobSet::Remove(const std::string& glob, int64_t tag) {
  const std::string_view literal = LongestLiteral(glob);
  auto& by_literal = (glob.starts_with(literal) ? prefixes_ : anywhere_).by_literal;
  const auto found = by_literal.find(literal);
  if (found == by_literal.end()) return;
  std::erase_if(found->second,
                [&](const Entry& one) { return one.tag == tag && one.glob == glob; });
  if (found->second.empty()) by_literal.erase(found);
}

std::vector<int64_t> GlobSet::Match(const std::string& id) const {
  std::vector<int64_t> tags;
  const auto look_up = [&](const Index& index, std::string_view rest) {
    for (const size_t length : index.lengths) {
      if (length > rest.size()) break;
      const auto found = index.by_literal.find(rest.substr(0, length));
      if (found == index.by_literal.end()) continue;
      for (const Entry& entry : found->second) {
        if (GlobMatches(entry.glob, id)) tags.push_back(entry.tag);
      }
    }
  };
  look_up(prefixes_, id);
  for (size_t start = 0; start < id.size() && !anywhere_.by_literal.empty(); ++start) {
    look_up(anywhere_, std::string_view(id).substr(start));
  }
  std::ranges::sort(tags);
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  return tags;
}

}  // namespace heartwatch
