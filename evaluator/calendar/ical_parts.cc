#include "evaluator/calendar/ical_parts.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "evaluator/base/names.h"
#include "evaluator/calendar/icalendar.h"

namespace heartwatch::ical {
namespace {

// libical keeps a rule in 3 KB, and any other value in some hundred bytes.
constexpr size_t kMostValues = 300'000;
constexpr size_t kValuesInRule = 10;
constexpr size_t kBytesInValue = 128;
// A rule that is longer can list more than libical's arrays hold.
constexpr size_t kLongestLine = 750;
constexpr size_t kLongestText = 4000;

// Whether libical would misread the rule: it stops at an empty clause, and keeps an interval in 16
// bits.
bool IsMisread(const std::string& rule) {
  const size_t interval = rule.find("interval=");
  const std::string_view rest = std::string_view(rule).substr(std::min(interval, rule.size()));
  return rule.find(";;") != std::string::npos ||
         rest.substr(0, rest.find(';')).size() > std::string_view("interval=9999").size();
}

bool IsPropertyName(std::string_view name) {
  return std::ranges::all_of(
      name, [](unsigned char one) { return absl::ascii_isalnum(one) || one == '-' || one == '_'; });
}

// Left to itself, libical takes half a file for a whole one, drops a line that it cannot read and
// the dates after the 500th on a line, and takes minutes over a long one. So it is given one line
// at a time, and only those that matter.
class Parser {
 public:
  // A line with its folds undone. `number` is where it begins.
  void Take(std::string& line, int64_t number) {
    number_ = number;
    const size_t name_end = std::min(line.find_first_of(";:"), line.size());
    const std::string name = Lower(Trim(std::string_view(line).substr(0, name_end)));
    const auto value = [&] {
      return std::string(Trim(std::string_view(line).substr(std::min(name_end + 1, line.size()))));
    };
    // A line with no property name may be the rest of a list of dates whose fold has lost its
    // space. After a property that is not kept, such as a description, it does no harm.
    if (name_end == line.size() || !IsPropertyName(name)) {
      if (last_was_kept_) FailToRead(line);
      return;
    }
    last_was_kept_ = false;
    if (name == "begin") return Begin(Lower(value()));
    if (name == "end") return End(Lower(value()));
    if (open_.size() == 1 && name == "x-wr-timezone") calendars_.back().own_zone = value();
    if (!IsInPart() || Trim(line).ends_with(':')) return;
    if (name == "summary" || name == "uid") {
      if (!IsUtf8(line)) Fail("it is not UTF-8 text");
      Add(std::string(Head(line, kLongestText)));
    } else if (name == "exdate" || name == "rdate") {
      const size_t head = line.rfind(':') + 1;
      for (const auto date : absl::StrSplit(line.substr(head), ',', absl::SkipWhitespace()))
        AddShort(line.substr(0, head) + std::string(date));
    } else if (name == "rrule" || name == "exrule") {
      if (IsMisread(Lower(Trim(line)))) FailToRead(line);
      values_ += kValuesInRule;
      AddShort(line);
    } else if (Contains(Names("dtstart", "dtend", "duration", "recurrence-id", "sequence", "status",
                              "x-microsoft-cdo-alldayevent", "tzid", "tzoffsetfrom", "tzoffsetto"),
                        name)) {
      AddShort(line);
    }
  }

  std::vector<Parts> Finish() && {
    if (!open_.empty()) throw FeedError("it is cut short: END:VCALENDAR is missing");
    return std::move(calendars_);
  }

 private:
  [[noreturn]] void Fail(std::string_view cause) const {
    throw FeedError(fmt::format("line {}: {}", number_, cause));
  }
  [[noreturn]] void FailToRead(std::string_view line) const {
    Fail(fmt::format("'{}' cannot be read", Shorten(OneLine(Head(line, kLongestLine)), 80)));
  }

  // Whether the parser is in an event, a zone or a zone's season, and not in an alarm, say.
  [[nodiscard]] bool IsInPart() const {
    if (open_.size() == 2) return open_[1] == "vevent" || open_[1] == "vtimezone";
    return open_.size() == 3 && open_[1] == "vtimezone" &&
           (open_[2] == "standard" || open_[2] == "daylight");
  }

  void Begin(std::string part) {
    constexpr size_t kDeepest = 8;
    if (open_.size() == kDeepest) Fail("its parts are nested too deep");
    if (open_.empty() != (part == "vcalendar") || (part == "vevent" && open_.size() != 1))
      Fail(fmt::format("'{}' begins in the wrong place", Shorten(OneLine(part), 40)));
    if (open_.empty()) {
      Count(1);
      calendars_.emplace_back();
    }
    open_.push_back(std::move(part));
    if (IsInPart()) Add("BEGIN:" + open_.back());
  }

  void End(const std::string& part) {
    if (open_.empty() || open_.back() != part)
      Fail(fmt::format("'{}' ends, and has not begun", Shorten(OneLine(part), 40)));
    if (std::string line = "END:" + part; IsInPart()) {
      Component whole(icalparser_add_line(parser_.get(), line.data()), icalcomponent_free);
      if (whole && icalcomponent_count_errors(whole.get()) > 0)
        Fail("the part that ends here has a parameter that cannot be read");
      Parts& to = calendars_.back();
      if (whole) (part == "vevent" ? to.events : to.zones).push_back(std::move(whole));
    }
    open_.pop_back();
  }

  void AddShort(const std::string& line) {
    if (line.size() > kLongestLine) FailToRead(line);
    Add(line);
  }

  void Add(const std::string& line) {
    Count(1 + static_cast<size_t>(std::ranges::count(line, ';')) + line.size() / kBytesInValue);
    last_was_kept_ = true;
    std::string scratch(Trim(line));
    icalparser_add_line(parser_.get(), scratch.data());
    if (icalparser_get_state(parser_.get()) == ICALPARSER_ERROR) FailToRead(line);
  }

  void Count(size_t values) {
    values_ += values;
    if (values_ > kMostValues)
      throw FeedError("it has more than 300,000 dates, titles and the like");
  }

  std::unique_ptr<icalparser, decltype(&icalparser_free)> parser_{icalparser_new(),
                                                                  icalparser_free};
  std::vector<Parts> calendars_;
  std::vector<std::string> open_;
  int64_t number_ = 0;
  size_t values_ = 0;
  bool last_was_kept_ = false;
};

}  // namespace

std::unique_lock<std::mutex> LockLibrary() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

std::vector<Parts> Parse(std::string_view bytes) {
  if (bytes.size() > kMaxFeedBytes) throw FeedError("it is larger than 8 MiB");
  if (bytes.find('\0') != std::string_view::npos) throw FeedError("it is not UTF-8 text");
  std::string_view text = WithoutByteOrderMark(bytes);
  if (Lower(Trim(text).substr(0, 15)) != "begin:vcalendar")
    throw FeedError("it is not iCalendar, which starts with BEGIN:VCALENDAR");
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  Parser parser;
  std::string line;
  int64_t begins = 1;
  for (int64_t number = 1; !text.empty(); ++number) {
    std::string_view piece = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
    while (piece.ends_with('\r')) piece.remove_suffix(1);
    if (piece.empty()) continue;
    if (piece[0] == ' ' || piece[0] == '\t') {
      line += piece.substr(1);
      continue;
    }
    parser.Take(line, std::exchange(begins, number));
    line = WithoutByteOrderMark(piece);
  }
  parser.Take(line, begins);
  return std::move(parser).Finish();
}

std::vector<icalproperty*> PropertiesOf(icalcomponent* component, icalproperty_kind kind) {
  std::vector<icalproperty*> all;
  for (icalproperty* one = icalcomponent_get_first_property(component, kind); one != nullptr;
       one = icalcomponent_get_next_property(component, kind)) {
    all.push_back(one);
  }
  return all;
}

}  // namespace heartwatch::ical
