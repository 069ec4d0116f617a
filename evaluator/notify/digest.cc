#include "evaluator/notify/digest.h"

#include <fmt/core.h>

#include "evaluator/base/text.h"
#include "evaluator/notify/complaint.h"

namespace heartwatch {
namespace {

// Room for " … and 1000000 more".
constexpr size_t kRemainderBytes = 24;

// Each agent once, by the latest news of it.
struct Groups {
  std::vector<const Notification*> down;
  std::vector<const Notification*> missed;  // Jobs that missed a run behind a cause.
  std::vector<const Notification*> acknowledged;
  std::vector<const Notification*> recovered;
  size_t unannounced = 0;  // Of the recovered, those whose first page is in this same digest.
};

Groups Sort(const Delivery& delivery) {
  Groups groups;
  const std::vector<NotificationPtr>& members = delivery.members;
  bool unannounced = false;
  for (size_t i = 0; i < members.size(); ++i) {
    const Notification& member = *members[i];
    unannounced |= IsPage(member.notice) && !member.introduced;
    if (i + 1 < members.size() && members[i + 1]->event.agent == member.event.agent) continue;
    if (member.notice == Notice::kRecovered) {
      groups.recovered.push_back(&member);
      if (unannounced) ++groups.unannounced;
    } else if (!member.MissedBehind().empty()) {
      groups.missed.push_back(&member);
    } else {
      (IsPage(member.notice) ? groups.down : groups.acknowledged).push_back(&member);
    }
    unannounced = false;
  }
  // The most urgent are the ones to name.
  std::ranges::stable_sort(groups.down, std::greater(), &Notification::urgency);
  return groups;
}

std::string Counts(const std::vector<const Notification*>& pages) {
  std::vector<std::string> counts;
  const auto count = [&](std::string_view what, auto holds) {
    const auto number = std::ranges::count_if(pages, holds);
    if (number > 0) counts.push_back(fmt::format("{} {}", number, what));
  };
  for (const std::string_view reason : kNames<Reason>) {
    count(reason, [&](const Notification* page) { return Name(page->evidence.reason) == reason; });
  }
  count("flapping", [](const Notification* page) { return page->flapping; });
  const auto worse = [](const Notification* page) {
    return page->event.type == EventType::kWorsened;
  };
  count("worse", worse);
  count("still down",
        [&](const Notification* page) { return page->notice != Notice::kDown && !worse(page); });
  int64_t behind = 0;
  for (const Notification* page : pages) behind += page->evidence.behind;
  if (behind > 0) counts.push_back(fmt::format("{} more behind them", behind));
  return Join(counts, ", ");
}

std::string NameList(const std::vector<const Notification*>& members, const Markup& markup,
                     size_t max_bytes) {
  std::string text;
  for (size_t named = 0; named < members.size(); ++named) {
    const std::string name = (named == 0 ? "" : ", ") + markup.Code(members[named]->event.agent);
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
  const std::vector<const Notification*>* members;
};

std::string ByWhom(const std::vector<const Notification*>& news, const Markup& markup) {
  std::vector<std::string> names;
  for (const Notification* one : news) {
    const std::string name = markup.Code(Shorten(one->event.by, 30));
    if (!one->event.by.empty() && !Contains(names, name) && names.size() < 2) names.push_back(name);
  }
  return names.empty() ? "" : "by " + Join(names, ", ");
}

std::string During(const std::vector<const Notification*>& missed, const Markup& markup) {
  if (missed.empty()) return "";
  const std::string& cause = missed[0]->evidence.outlasted;
  const auto same = [&](const Notification* one) { return one->evidence.outlasted == cause; };
  return std::ranges::all_of(missed, same) ? DuringOutage(cause, markup) : "during outages";
}

std::vector<Section> SectionsOf(const Groups& groups, const Markup& markup) {
  std::vector<Section> sections{
      {"🔴", "DOWN", Counts(groups.down), &groups.down},
      {"🔴", "MISSED A RUN", During(groups.missed, markup), &groups.missed},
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
  // Each gets most of the room that is left, so those that are down get the most.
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
