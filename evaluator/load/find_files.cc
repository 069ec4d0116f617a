#include "evaluator/load/find_files.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "evaluator/base/files.h"
#include "evaluator/base/glob.h"
#include "evaluator/base/names.h"

namespace heartwatch {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxNamesSeen = 100'000;
constexpr auto kLeftoverEndings = Names("~", "#", ".bak", ".old", ".orig", ".rej", ".save", ".swp",
                                        ".tmp", ".disabled", ".rpmnew", ".rpmsave", ".rpmorig");

// Hidden names include Emacs's locks, and the `..data` behind a Kubernetes ConfigMap's links.
bool IsLeftover(std::string_view name) {
  return name.starts_with('.') || name.find(".dpkg-") != std::string_view::npos ||
         name.find(".ucf-") != std::string_view::npos ||
         std::ranges::any_of(kLeftoverEndings, [&](auto end) { return name.ends_with(end); });
}

absl::Status Problem(const fs::path& path, std::string_view what) {
  return absl::FailedPreconditionError(fmt::format("{}: {}", path.string(), what));
}

class FileSearch {
 public:
  explicit FileSearch(const fs::path& pattern) : parts_(pattern.begin(), pattern.end()) {}

  // `path` fits the first `depth` parts. If a wildcard led to it, it need not be what is sought.
  absl::Status Visit(const fs::path& path, size_t depth, bool by_wildcard) {
    const fs::path here = path.empty() ? "." : path;
    struct stat about {};
    if (stat(here.c_str(), &about) != 0) {
      const bool absent = errno == ENOENT;
      const absl::Status error = SystemError(here.string());
      return absent && by_wildcard && lstat(here.c_str(), &about) != 0 ? absl::OkStatus() : error;
    }
    if (depth == parts_.size()) return Take(path, about.st_mode, by_wildcard);
    if (!S_ISDIR(about.st_mode)) {
      return by_wildcard ? absl::OkStatus() : Problem(here, "not a directory");
    }
    const std::string& part = parts_[depth];
    if (part.find_first_of("*?[") == std::string::npos) {
      return Visit(path / part, depth + 1, by_wildcard);
    }
    const absl::StatusOr<std::set<std::string>> names = NamesFitting(here, part);
    if (!names.ok()) return names.status();
    for (const std::string& name : *names) {
      if (absl::Status status = Visit(path / name, depth + 1, true); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

  std::vector<fs::path> found;

 private:
  absl::Status Take(const fs::path& path, mode_t mode, bool by_wildcard) {
    if (S_ISREG(mode)) {
      found.push_back(path);
    } else if (!S_ISDIR(mode)) {
      return Problem(path, "not a regular file");  // Opening a pipe would wait for ever.
    } else if (!by_wildcard) {
      return Problem(path, "a directory: name its files, such as with /*.yaml");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::set<std::string>> NamesFitting(const fs::path& directory,
                                                     const std::string& glob) {
    std::set<std::string> names;
    std::error_code error;
    for (fs::directory_iterator at(directory, error); !error && at != end(at);
         at.increment(error)) {
      if (++names_seen_ > kMaxNamesSeen) return Problem(directory, "over 100,000 names to search");
      std::string name = at->path().filename();
      if (!IsLeftover(name) && GlobMatches(glob, name)) names.insert(std::move(name));
    }
    if (error) return Problem(directory, error.message());
    return names;
  }

  std::vector<std::string> parts_;
  size_t names_seen_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<fs::path>> FindFiles(const fs::path& base, const fs::path& pattern) {
  FileSearch search(pattern);
  if (absl::Status status = search.Visit(base, 0, false); !status.ok()) return status;
  return std::move(search.found);
}

}  // namespace heartwatch
