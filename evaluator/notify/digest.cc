#include "evaluator/notify/digest.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "evaluator/notify/complaint.h"

namespace heartwatch {
namespace {

// Room for " … and 1000000 more".
constexpr size_t kRemainderBytes = 24;

// What a digest needs to count one member. Only the members that it names are unpacked again.
struct Listed {
  PackedNotification notification;
  int64_t behind;
  Urgency urgency;
  Reason reason;
  bool flapping;
  bool worse;
  bool first_page;
  bool handed_over;
};
using Group = std::vector<Listed>;

// Each agent appears once, under its latest news.
struct Groups {
  Group down;
  Group missed;  // Jobs that missed a run.
  Group held;    // For whoever comes on call.
  Group acknowledged;
  Group recovered;
  size_t unannounced = 0;  // Of the recovered, those whose first page is in this same digest.

  Group& Of(const Notification& member) {
    if (member.notice == Notice::kRecovered) return recovered;
    if (member.notice == Notice::kHeld) return held;
    const bool of_run =
        !member.MissedBehind().empty() || (IsPage(member.notice) && member.evidence.IsMissedRun());
    if (of_run && !member.handed_over) return missed;
    return IsPage(member.notice) ? down : acknowledged;
  }
};

Groups Sort(const Delivery& delivery) {
  Groups groups;
  const std::vector<PackedNotification>& members = delivery.members;
  bool unannounced = false;
  Notification next = delivery.first();
  for (size_t i = 0; i < members.size(); ++i) {
    const bool last = i + 1 == members.size();
    const Notification member = std::exchange(next, last ? Notification() : *members[i + 1]);
    unannounced |= IsPage(member.notice) && !member.introduced;
    if (!last && next.event.agent == member.event.agent) continue;
    groups.Of(member).push_back({members[i], member.evidence.behind, member.urgency,
                                 member.evidence.reason, member.flapping,
                                 member.event.type == EventType::kWorsened,
                                 member.notice == Notice::kDown, member.handed_over});
    if (std::exchange(unannounced, false) && member.notice == Notice::kRecovered)
      ++groups.unannounced;
  }
  // The most urgent go first, since only the first may be named.
  for (Group* pages : {&groups.down, &groups.missed})
    std::ranges::stable_sort(*pages, std::greater(), &Listed::urgency);
  return groups;
}

std::string Counts(const Group& pages, bool by_reason) {
  std::vector<std::string> counts;
  const auto count = [&](std::string_view what, auto holds) {
    const auto number = std::ranges::count_if(pages, holds);
    if (number > 0) counts.push_back(fmt::format("{} {}", number, what));
  };
  for (const std::string_view reason : kNames<Reason>) {
    count(reason, [&](const Listed& page) { return by_reason && Name(page.reason) == reason; });
  }
  count("handed over to you", &Listed::handed_over);
  count("flapping", &Listed::flapping);
  count("worse", &Listed::worse);
  count("still down", [](const Listed& page) { return !page.first_page && !page.worse; });
  int64_t behind = 0;
  for (const Listed& page : pages) behind += page.behind;
  if (behind > 0) counts.push_back(fmt::format("{} more behind them", behind));
  return Join(counts, ", ");
}

std::string NameList(const Group& members, const Markup& markup, size_t max_bytes) {
  std::string text;
  for (size_t named = 0; named < members.size(); ++named) {
    const std::string name =
        (named == 0 ? "" : ", ") + markup.Code(members[named].notification->event.agent);
    if (text.size() + name.size() + kRemainderBytes > max_bytes) {
      return fmt::format("{} … and {} more", text, members.size() - named);
    }
    text += name;
  }
  return text;
}

struct Section {
  std::string_view sign;
  std::string title;
  std::string note;
  const Group* members;
};

std::string ByWhom(const Group& news, const Markup& markup) {
  std::vector<std::string> names;
  for (const Listed& one : news) {
    const std::string by = one.notification->event.by;
    const std::string name = markup.Code(Shorten(by, 30));
    if (!by.empty() && !Contains(names, name) && names.size() < 2) names.push_back(name);
  }
  return names.empty() ? "" : "by " + Join(names, ", ");
}

std::string During(const Group& missed, const Markup& markup) {
  const auto has_cause = [](const Listed& one) {
    return !one.notification->evidence.outlasted.empty();
  };
  if (missed.empty() || !std::ranges::all_of(missed, has_cause))
    return Counts(missed, /*by_reason=*/false);
  const std::string cause = missed[0].notification->evidence.outlasted;
  const auto same = [&](const Listed& one) {
    return one.notification->evidence.outlasted == cause;
  };
  return std::ranges::all_of(missed, same) ? DuringOutage(cause, markup) : "during outages";
}

std::vector<Section> SectionsOf(const Groups& groups, const Markup& markup) {
  std::vector<Section> sections{
      {"🔴", "DOWN", Counts(groups.down, /*by_reason=*/true), &groups.down},
      {"🔴", "MISSED A RUN", During(groups.missed, markup), &groups.missed},
      {"🤝", "HANDED OVER", "acknowledged or silenced: nothing to do now", &groups.held},
      {"👀", "ACKNOWLEDGED", ByWhom(groups.acknowledged, markup), &groups.acknowledged},
      {"✅", "RECOVERED",
       groups.unannounced == 0
           ? ""
           : fmt::format("{} went DOWN since the last message", groups.unannounced),
       &groups.recovered}};
  std::erase_if(sections, [](const Section& section) { return section.members->empty(); });
  for (Section& section : sections)
    section.title = Counted(std::ssize(*section.members), "agent") + " " + section.title;
  return sections;
}

}  // namespace

std::string DigestText(const Delivery& delivery, const Markup& markup, size_t max_bytes) {
  const Groups groups = Sort(delivery);
  const std::vector<Section> sections = SectionsOf(groups, markup);
  std::vector<std::string> parts;
  size_t room = max_bytes;
  for (const Section& section : sections) {
    parts.push_back(fmt::format("{} {}{}\n", section.sign, markup.Bold(section.title),
                                section.note.empty() ? "" : " (" + section.note + ")"));
    room -= std::min(room, parts.back().size() + 1);
  }
  // Each section gets most of the room that is left, so the first, DOWN, gets the most.
  for (size_t i = 0; i < sections.size(); ++i) {
    const std::string names =
        NameList(*sections[i].members, markup, i + 1 == sections.size() ? room : room * 3 / 4);
    parts[i] += names;
    room -= std::min(room, names.size());
  }
  return Shorten(Join(parts, "\n"), max_bytes);
}

std::string DigestTitle(const Delivery& delivery) {
  const Groups groups = Sort(delivery);
  std::vector<std::string> titles;
  for (const Section& section : SectionsOf(groups, Markup(Dialect::kPlain)))
    titles.push_back(section.title);
  return Join(titles, ", ");
}

}  // namespace heartwatch
