#include "evaluator/base/files.h"
#include "evaluator/config/encoding.h"
#include "exporter/import/kinds.h"

namespace heartwatch {
absl::Status TooManyJobs() {
  return absl::OutOfRangeError("more jobs than one file can hold: import the source in parts");
}

std::string NameOfSource(const std::string& source) {
  return source == "-" ? "standard input" : OneLine(source);
}

absl::StatusOr<std::string> ReadSourceText(const std::string& source, size_t limit) {
  absl::StatusOr<std::string> bytes = ReadFile(source == "-" ? "/dev/stdin" : source, limit);
  if (!bytes.ok()) return bytes;
  const std::optional<std::string> text = DecodeYaml(*bytes);
  if (!text || text->find('\0') != std::string::npos) {
    return absl::InvalidArgumentError(NameOfSource(source) + ": not text in UTF-8 or UTF-16");
  }
  const std::string lines = RepairUtf8(*text);
  // If lines end in LF, a lone CR ends no line: what follows it is still an argument.
  return lines.find('\n') == std::string::npos ? Replace(lines, "\r", "\n")
                                               : Replace(lines, "\r\n", "\n");
}

absl::StatusOr<std::vector<std::filesystem::path>> ListDirectory(
    const std::filesystem::path& path) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(path, error); !error && at != end(at);
       at.increment(error)) {
    entries.push_back(at->path());
  }
  if (error) return absl::UnavailableError(path.string() + ": " + error.message());
  std::ranges::sort(entries);
  return entries;
}

bool IsDirectory(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_directory(path, ignored);
}

}  // namespace heartwatch
