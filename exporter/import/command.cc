#include "exporter/import/command.h"

#include <absl/strings/ascii.h>

#include <regex>
#include <span>

#include "evaluator/base/names.h"
#include "evaluator/policy/heartbeat.h"
#include "exporter/import/shell.h"

namespace heartwatch {
namespace {

using WordSpan = std::span<const std::string>;

constexpr int kDeepestShell = 4;

// A program whose arguments name what it really runs. After an option that is not listed here, it
// is unknown which word that is.
struct Launcher {
  std::string_view names;
  std::string_view flags;
  std::string_view options;  // Each takes a value.
  size_t operands = 0;       // How many come before the command.
};

constexpr std::array<Launcher, 15> kLaunchers{{
    {"exec nohup setsid time chronic cronic run-one then do else { !", "", ""},
    {"nice", "-5 -10 -15 -19", "-n --adjustment"},
    {"ionice", "-t", "-c -n --class --classdata"},
    {"env", "-i -", "-u -C"},
    {"sudo doas", "-n -E -H -i", "-u -g --user"},
    {"timeout", "--foreground --preserve-status", "-k -s --kill-after --signal", 1},
    {"flock", "-n -x -s -e -o -xn -nx --nonblock", "-w -E --wait --timeout", 1},
    {"su runuser", "- -l", "-s", 1},
    {"systemd-cat", "", "-t -p"},
    {"sh bash dash zsh ksh", "-l -e -x -u -eu --login", ""},
    {"python", "-u -O -B -m", ""},
    {"php", "-q -f", "-d"},
    {"perl ruby node", "-w", ""},
    {"java", "-jar", "-X"},
    {"run-parts", "--report -v --verbose", ""},
}};

// Programs whose -c takes a command line.
constexpr std::string_view kShells = "sh bash dash zsh ksh su runuser flock";
// Programs whose first argument is a task.
constexpr std::string_view kTaskRunners = "manage.py artisan rake occ certbot git";
constexpr std::string_view kTests = "test [ [[ command which pgrep pidof mountpoint if";
constexpr std::string_view kPreparations =
    "cd . source export set umask ulimit true : } fi for echo printf cat date mkdir";
constexpr std::string_view kScriptEndings = "sh bash py php pl rb js mjs jar";

bool IsAmong(std::string_view word, std::string_view list) {
  return Contains(Split(list, ' '), word);
}

std::string_view BaseName(std::string_view path) {
  path = path.substr(0, path.find_last_not_of('/') + 1);
  return path.substr(path.rfind('/') + 1);
}

bool IsAssignment(std::string_view word) { return word.find('=') != std::string_view::npos; }

// Not a variable, a URL, a sentence or a random token.
bool IsPlainName(std::string_view word) {
  const std::string_view name = BaseName(word);
  const auto plain = [](unsigned char byte) {
    return absl::ascii_isalnum(byte) || byte >= 0x80 || Contains(std::string_view("-_.:"), byte);
  };
  return !name.empty() && name[0] != '-' && word.find("://") == std::string_view::npos &&
         std::ranges::all_of(name, plain) && std::ranges::count_if(name, absl::ascii_isdigit) <= 8;
}

const Launcher* FindLauncher(std::string_view program) {
  const std::string_view name = program.substr(0, program.find_last_not_of("0123456789.") + 1);
  const auto* found = std::ranges::find_if(
      kLaunchers, [&](const Launcher& launcher) { return IsAmong(name, launcher.names); });
  return found == kLaunchers.end() ? nullptr : found;
}

WordSpan After(WordSpan words, size_t count) {
  return words.subspan(std::min(count, words.size()));
}

// The words from the first argument that is not known to be the launcher's own.
WordSpan Launched(const Launcher& launcher, WordSpan words) {
  for (size_t operands = launcher.operands; !words.empty(); words = After(words, 1)) {
    const std::string_view word = words[0];
    if (!word.starts_with('-')) {
      if (operands-- == 0) break;
    } else if (IsAmong(word, launcher.options)) {
      words = After(words, 1);
    } else if (word != "--" && !IsAmong(word, launcher.flags) &&
               !IsAmong(word.substr(0, word[1] == '-' ? word.find('=') : 2), launcher.options)) {
      break;
    }
  }
  return words;
}

// The operand of `heartwatch run` or `beat`. All their options but two take a value.
std::string ReportedId(WordSpan words) {
  while (!words.empty() && words[0].starts_with("--") && words[0] != "--") {
    words = After(words, IsAssignment(words[0]) || IsAmong(words[0], "--verbose --busy") ? 1 : 2);
  }
  if (words.empty() || words[0].find_first_of("$`%*") != std::string::npos) return "";
  std::string id = ParseAgentId(words[0]).value_or("");
  return id == kSelfId ? "" : id;
}

std::string ProgramName(WordSpan words) {
  if (!IsPlainName(words[0])) return "";
  const std::string_view file = BaseName(words[0]);
  const size_t dot = file.rfind('.');
  const bool script =
      dot != std::string_view::npos && IsAmong(file.substr(dot + 1), kScriptEndings);
  std::string name(script ? file.substr(0, dot) : file);
  if (IsAmong(file, kTaskRunners) && words.size() > 1 && IsPlainName(words[1])) {
    name.append(" ").append(BaseName(words[1]));
  }
  return name;
}

// Such as certbot's `perl -e 'sleep int(rand(43200))'`.
bool IsSleep(WordSpan words) {
  if (BaseName(words[0]) == "sleep") return true;
  const bool is_code = words.size() > 2 && IsAmong(words[1], "-e -c -r") &&
                       FindLauncher(BaseName(words[0])) != nullptr &&
                       !IsAmong(BaseName(words[0]), kShells);
  return is_code && words[2].find("sleep") != std::string::npos;
}

// The largest time that the command names, since a random sleep names its bound. 0 for a product,
// which is not worked out.
Duration LongestSleep(WordSpan words) {
  static const std::regex kTime(R"(\b(\d{1,6})([smh]?)\b)");
  static const std::regex kProduct(R"(\d\)* *\* *\(*\d)");
  constexpr size_t kLongestCode = 500;
  Duration longest{};
  for (const std::string& word : After(words, 1)) {
    if (word.size() > kLongestCode || std::regex_search(word, kProduct)) return 0s;
    // The unit may follow a substitution, as in `$((RANDOM % 30))m`.
    const char last = word.size() > 1 && Contains(std::string_view(")`}"), word[word.size() - 2])
                          ? word.back()
                          : 's';
    for (std::sregex_iterator it(word.begin(), word.end(), kTime), end; it != end; ++it) {
      const char unit = it->length(2) > 0 ? *(*it)[2].first : last;
      const Duration one = unit == 'h' ? 1h : unit == 'm' ? 1min : Duration(1s);
      longest = std::max(longest, ParseInteger(it->str(1)).value_or(0) * one);
    }
  }
  return longest;
}

// Returns whether the command is a preparation: a test, a sleep or anything else that is not the
// job itself.
bool TakePreparation(WordSpan words, CommandSummary& summary) {
  const bool tests = IsAmong(BaseName(words[0]), kTests);
  const bool sleeps = IsSleep(words);
  if (summary.program.empty()) {
    summary.guarded |= tests;
    if (sleeps) summary.sleeps = summary.sleeps.value_or(0s) + LongestSleep(words);
  }
  return tests || sleeps || IsAmong(BaseName(words[0]), kPreparations);
}

void SummarizeLine(std::string_view line, int depth, CommandSummary& summary);

void SummarizeWords(WordSpan words, int depth, CommandSummary& summary) {
  std::string name;
  while (!words.empty()) {
    const std::string_view program = BaseName(words[0]);
    const WordSpan arguments = After(words, 1);
    if (IsAssignment(words[0])) {
      words = arguments;
      continue;
    }
    if (TakePreparation(words, summary)) return;
    if (program == "heartwatch" && words.size() > 1 && IsAmong(words[1], "run beat")) {
      if (summary.reports_as.empty()) summary.reports_as = ReportedId(After(words, 2));
      words = After({std::ranges::find(words, "--"), words.end()}, 1);
      continue;
    }
    if (std::string own = ProgramName(words); !own.empty()) name = std::move(own);
    const Launcher* launcher = FindLauncher(program);
    if (launcher == nullptr) break;
    words = Launched(*launcher, arguments);
    if (words.size() > 1 && IsAmong(words[0], "-c -lc -ec") && IsAmong(program, kShells)) {
      if (depth < kDeepestShell) SummarizeLine(words[1], depth + 1, summary);
      break;
    }
    if (!words.empty() && words[0].starts_with('-')) break;
  }
  if (summary.program.empty()) summary.program = name;
}

void SummarizeLine(std::string_view line, int depth, CommandSummary& summary) {
  for (const ShellWords& words : SplitCommands(line)) SummarizeWords(words, depth, summary);
}

}  // namespace

CommandSummary SummarizeCommand(std::string_view line) {
  CommandSummary summary;
  SummarizeLine(line, 0, summary);
  if (summary.program.empty()) summary.sleeps.reset();  // The sleep was the job itself.
  summary.pings = std::ranges::any_of(Names("hc-ping.com", "/ping/", "/api/push/"), [&](auto part) {
    return line.find(part) != std::string_view::npos;
  });
  return summary;
}

void CommandSummary::ApplyTo(FoundJob& job) const {
  if (!reports_as.empty()) {
    job.id = reports_as;
    job.claim = FoundJob::Claim::kReportsAs;
  } else if (pings) {
    job.notes.emplace_back(
        "its ping URL is a secret, and was not copied: set 'key', or drop this entry if you also "
        "import the service that it pings");
  }
  if (guarded) {
    job.notes.emplace_back(
        "a test decides whether it runs: unless it reports then too, a skipped run is paged");
  }
}

}  // namespace heartwatch
