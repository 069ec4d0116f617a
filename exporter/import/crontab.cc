// Crontabs, as Debian's crontab(5) and cron(8) describe them, with cronie's additions.

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <regex>

#include "evaluator/base/status.h"
#include "evaluator/schedule/schedule.h"
#include "exporter/import/command.h"
#include "exporter/import/kinds.h"

namespace heartwatch {
namespace {

constexpr std::string_view kCronBlanks = " \t";
constexpr auto kUsualUsers = Names("root", "www-data", "nobody", "postgres");

std::string_view TakeField(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find_first_of(kCronBlanks));
  rest = Trim(rest.substr(field.size()));
  return field;
}

std::string_view Unquoted(std::string_view text) {
  text = Trim(text);
  const bool quoted =
      text.size() > 1 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// A variable, or else a job.
struct CronLine {
  size_t number = 0;
  std::string_view variable;
  std::string schedule;
  std::string_view rest;  // The variable's value, or the user and the command.
  std::vector<std::string_view> more_fields{};  // Any beyond the five that cron has.
};

// Whether the word looks like a schedule field. No user or command is spelt like one.
bool IsCronField(std::string_view word) {
  static const std::regex kField(
      R"([*?\d][-*?,/#\dL]*|(SUN|MON|TUE|WED|THU|FRI|SAT)[-,/#\dA-Z]*|[A-Za-z]{3}([-,][A-Za-z]{3})+)");
  constexpr size_t kLongest = 100;
  constexpr auto kDays = Names("sun", "mon", "tue", "wed", "thu", "fri", "sat");
  const bool by_name = !word.empty() && absl::ascii_isalpha(static_cast<unsigned char>(word[0]));
  return word.size() <= kLongest && std::regex_match(word.begin(), word.end(), kField) &&
         (!by_name || Contains(kDays, Lower(word.substr(0, 3))));
}

// Takes a sixth and seventh field. A sixth that is only a day's name could be a user, unless a year
// follows.
std::vector<std::string_view> TakeMoreFields(std::string_view& rest) {
  std::string_view after = rest;
  const std::string_view sixth = TakeField(after);
  std::string_view command = after;
  const std::string_view seventh = TakeField(command);
  if (IsCronField(seventh) && IsCronField(absl::AsciiStrToUpper(std::string(sixth)))) {
    rest = command;
    return {sixth, seventh};
  }
  if (!IsCronField(sixth)) return {};
  rest = after;
  return {sixth};
}

CronLine SplitCronLine(std::string_view text, size_t number) {
  const size_t equals = text.find('=');
  const std::string_view name = Trim(text.substr(0, equals));
  if (equals != std::string_view::npos && !Unquoted(name).empty() &&
      (name != Unquoted(name) || name.find_first_of(kCronBlanks) == std::string_view::npos)) {
    return {number, Unquoted(name), "", Unquoted(text.substr(equals + 1))};
  }
  if (text.starts_with('-')) text.remove_prefix(1);  // cronie: not logged.
  std::string schedule(TakeField(text));
  for (int i = 1; i < 5 && !schedule.starts_with('@'); ++i) {
    schedule.append(" ").append(TakeField(text));
  }
  std::vector<std::string_view> more;
  if (!schedule.starts_with('@')) more = TakeMoreFields(text);
  return {number, "", schedule, text, std::move(more)};
}

bool IsNameOf(std::string_view word, std::string_view marks) {
  return !word.empty() && std::ranges::all_of(word, [&](unsigned char letter) {
    return absl::ascii_isalnum(letter) || Contains(marks, letter);
  });
}

bool StartsWithUser(std::string_view rest) {
  return IsNameOf(TakeField(rest), "-_.") && !rest.empty();
}

bool IsSystemPath(const std::string& source) {
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::absolute(source, ignored).lexically_normal();
  return source != "-" &&
         (path.parent_path().filename() == "cron.d" || path.string().ends_with("/etc/crontab"));
}

// Guesses whether a copied crontab has user fields. In doubt the answer is no, since taking a
// command for a user would make its first argument an id.
bool HasUserFields(const std::vector<CronLine>& lines) {
  bool usual_user = false;
  for (const CronLine& line : lines) {
    if (!line.variable.empty()) continue;
    std::string_view rest = line.rest;
    if (!StartsWithUser(rest)) return false;
    usual_user |= Contains(kUsualUsers, TakeField(rest));
  }
  return usual_user;
}

// What follows a bare % is the command's input.
std::string_view BeforeInput(std::string_view command) {
  size_t at = 0;
  while (at < command.size() && command[at] != '%') at += command[at] == '\\' ? 2U : 1U;
  return command.substr(0, at);
}

// cronie picks the minute `10~40` at random. Leaves the earliest minute in `schedule`, and returns
// how much later the run can be.
Duration TakeRandomMinute(std::string& schedule) {
  const std::string minute = schedule.substr(0, schedule.find(' '));
  const std::vector<std::string_view> ends = Split(minute, '~');
  if (ends.size() != 2) return 0s;
  const std::optional<int64_t> first = ends[0].empty() ? 0 : ParseInteger(ends[0]);
  const std::optional<int64_t> last = ends[1].empty() ? 59 : ParseInteger(ends[1]);
  if (!first || !last || *first < 0 || *first > *last || *last > 59) return 0s;
  schedule.replace(0, minute.size(), std::to_string(*first));
  return (*last - *first) * 1min;
}

// supercronic's seven fields begin with the second and end with the year. Leaves cron's five, or
// says why it cannot.
std::optional<std::string> DropSecondAndYear(CronLine& line) {
  if (line.more_fields.size() == 1) {
    return "it has six fields: the sixth is a year to supercronic, but the first is a second to "
           "others";
  }
  const size_t blank = line.schedule.find(' ');
  if (!IsDigits(line.schedule.substr(0, blank))) return "it runs more than once a minute";
  if (line.more_fields[1] != "*") return "it runs only in some years";
  line.schedule = fmt::format("{} {}", line.schedule.substr(blank + 1), line.more_fields[0]);
  return std::nullopt;
}

// Why the expression is invalid. It does not quote the line, which may be a stray secret.
std::optional<std::string> FaultOfCron(const std::string& expression) {
  if (expression.find('=') != std::string::npos) return "neither a job nor a variable";
  if (expression.find("\u00A0") != std::string::npos) return "cron cannot read its no-break space";
  const absl::StatusOr<Schedule> schedule = Schedule::FromCron(expression);
  const absl::Status status =
      schedule.ok() ? schedule->CheckFor(Scheduler::kDebian) : schedule.status();
  if (status.ok()) return std::nullopt;
  std::string cause = Cause(status);
  const size_t quote = cause.find(" '");
  if (quote != std::string::npos) cause.erase(quote, cause.rfind('\'') + 1 - quote);
  return cause;
}

// Whether the schedule has syntax that Debian's cron lacks: `L`, `?`, `1#2` or `5/15`.
bool IsBeyondDebian(const std::string& schedule) {
  if (schedule.starts_with('@')) return false;
  const std::string items = Replace(Replace(Lower(schedule), "jul", "7"), " ", ",");
  return std::ranges::any_of(Split(items, ','), [](std::string_view item) {
    const auto has = [&](const char* marks) { return item.find_first_of(marks) != item.npos; };
    return has("l?#") || (has("/") && !has("*-"));
  });
}

std::string NoteOfSleep(Duration longest) {
  if (longest == 0s)
    return "it sleeps first, for a time that cannot be told: give it that much more 'grace'";
  return fmt::format("it sleeps for up to {} first, so its grace is that much longer",
                     FormatDuration(longest));
}

class CrontabReader {
 public:
  CrontabReader(const ImportOptions& options, bool has_users, Findings& found)
      : options_(options), has_users_(has_users), found_(found) {}

  void ReadVariable(const CronLine& line, const std::string& origin) {
    if (line.variable == "CRON_TZ" && !options_.ignore_cron_tz) {
      zone_ = line.rest.empty() ? options_.timezone : line.rest;
      found_.Note(
          origin,
          "CRON_TZ is followed, as cronie does. Debian's and Ubuntu's cron ignore it: if one "
          "of them runs these jobs, give --ignore-cron-tz");
    } else if (line.variable == "TZ") {
      found_.Note(origin, "TZ is not followed: it changes what a job sees, but not when it starts");
    } else if (line.variable == "RANDOM_DELAY") {
      delay_ = std::clamp<int64_t>(ParseInteger(line.rest).value_or(0), 0, 24 * 60) * 1min;
    } else if (line.variable == "MAILTO" && !line.rest.empty()) {
      found_.Note(origin, "MAILTO is not carried over: add an email receiver");
    }
  }

  void ReadJob(CronLine line, const std::string& origin) {
    const bool by_cron = line.more_fields.empty();
    if (const auto fault = by_cron ? std::nullopt : DropSecondAndYear(line))
      return found_.LeaveOut(origin, *fault);
    Duration delay = delay_ + TakeRandomMinute(line.schedule);
    if (const auto fault = FaultOfCron(line.schedule)) return found_.LeaveOut(origin, *fault);
    if (line.rest.empty()) return found_.LeaveOut(origin, "it has no command");
    if (!LoadZone(zone_).ok()) return found_.LeaveOut(origin, "its CRON_TZ is no known time zone");

    FoundJob& job = found_.jobs.emplace_back();
    if (has_users_ && StartsWithUser(line.rest)) {
      TakeField(line.rest);
    } else if (has_users_) {
      job.notes.emplace_back("it names no user, so Debian's cron runs nothing in this file");
    }
    const CommandSummary command = SummarizeCommand(BeforeInput(line.rest));
    job.origin = origin;
    job.id = command.program;
    command.ApplyTo(job);
    job.dialect = "cron";
    job.expressions = {line.schedule};
    if (by_cron) job.rules.Set("scheduler", "debian");
    job.rules.Set("timezone", zone_);
    delay += command.sleeps.value_or(0s);
    if (command.sleeps) job.notes.push_back(NoteOfSleep(*command.sleeps));
    if (delay > 0s) job.rules.Set("grace", kUsualGrace + delay);
    if (!by_cron) {
      job.notes.emplace_back("its seven fields are read as supercronic reads them");
    } else if (IsBeyondDebian(line.schedule)) {
      job.notes.emplace_back("Debian's cron refuses or misreads this schedule: check that it runs");
    }
  }

 private:
  const ImportOptions& options_;
  bool has_users_;
  Findings& found_;
  std::string zone_ = options_.timezone;
  Duration delay_{};
};

absl::Status ReadCrontab(const std::string& source, const ImportOptions& options, Findings& found) {
  const absl::StatusOr<std::string> text = ReadSourceText(source);
  if (!text.ok()) return text.status();
  std::vector<CronLine> lines;
  size_t number = 0;
  for (const std::string_view raw : Split(*text, '\n')) {
    const std::string_view line = Trim(raw);
    ++number;
    if (!line.empty() && line[0] != '#') lines.push_back(SplitCronLine(line, number));
    if (lines.size() > kMostJobs) return TooManyJobs();
  }

  if (lines.empty()) found.Note(NameOfSource(source), "it has no jobs");
  const bool system = options.system || IsSystemPath(source);
  CrontabReader reader(options, system || HasUserFields(lines), found);
  for (const CronLine& line : lines) {
    const std::string origin = fmt::format("{}:{}", NameOfSource(source), line.number);
    if (line.variable.empty()) {
      reader.ReadJob(line, origin);
    } else {
      reader.ReadVariable(line, origin);
    }
  }
  if (system && !lines.empty() && lines.back().number == number) {
    found.Note(source, "its last line does not end, so Debian's cron runs nothing in this file");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadCrontabs(const std::string& source, const ImportOptions& options,
                          Findings& found) {
  if (source == "-" || !IsDirectory(source)) return ReadCrontab(source, options, found);
  const auto files = ListDirectory(source);
  if (!files.ok()) return files.status();
  for (const std::filesystem::path& file : *files) {
    const std::string name = file.filename();
    if (name.starts_with('.')) continue;
    std::error_code ignored;
    if (!is_regular_file(file, ignored)) {
      found.LeaveOut(file.string(), "not a regular file");
    } else if (!IsNameOf(name, IsSystemPath(file) ? "-_" : "-_.")) {
      found.LeaveOut(file.string(), "Debian's cron passes over a file with such a name");
    } else if (absl::Status status = ReadCrontab(file, options, found); !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

}  // namespace heartwatch
