#include "exporter/pushgateway/scrape.h"

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "evaluator/push/consistency.h"
#include "exporter/pushgateway/parsed.h"

namespace heartwatch::push {
namespace {

constexpr size_t kBytesAtATime = 128 << 10;

// One family, as all groups have it.
struct Gathered {
  struct Part {
    std::string_view lines;
    const std::string* tenant;
  };

  MetricType type;
  std::string_view help;
  std::vector<Part> parts{};
};

class ScrapeWriter {
 public:
  ScrapeWriter(bool name_tenants, const Sink& sink) : name_tenants_(name_tenants), sink_(sink) {}

  // Both arguments must outlive the writer.
  void Gather(const Metrics& metrics, const GroupName& name) {
    for (size_t i = 0; i < metrics.size(); ++i) {
      const Family family = metrics[i];
      auto [entry, added] = families_.try_emplace(family.name, Gathered{family.type, family.help});
      Gathered& gathered = entry->second;
      if (added || gathered.type != family.type) types_.Count(family.name, family.type, 1);
      gathered.parts.push_back({family.lines, &name.tenant});
    }
  }

  void Write() {
    std::vector<std::string_view> names;
    names.reserve(families_.size());
    for (const auto& [name, family] : families_) names.push_back(name);
    std::ranges::sort(names);
    for (const std::string_view name : names) {
      const Gathered& family = families_.at(name);
      AddHeading(name, family);
      for (const Gathered::Part& part : family.parts) {
        AddLines(part);
        if (text_.size() < kBytesAtATime) continue;
        if (!sink_(text_)) return;
        text_.clear();
      }
    }
    sink_(text_);
  }

 private:
  // If tenants disagree on a metric's type, all their series are written, with no TYPE line.
  void AddHeading(std::string_view name, const Gathered& family) {
    if (!types_.Check(name, family.type).ok()) return;
    if (!family.help.empty())
      text_.append("# HELP ").append(name).append(" ").append(family.help).append("\n");
    text_.append("# TYPE ").append(name).append(" ").append(Name(family.type)).append("\n");
  }

  void AddLines(const Gathered::Part& part) {
    std::string_view rest = part.lines;
    while (name_tenants_ && !part.tenant->empty() && !rest.empty()) {
      const size_t labels = rest.find('{') + 1;
      const size_t end = rest.find('\n') + 1;
      text_.append(rest.substr(0, labels)).append(kTenantLabel).append("=\"");
      AppendEscaped(*part.tenant, text_);
      text_.append("\",").append(rest.substr(labels, end - labels));
      rest.remove_prefix(end);
    }
    text_ += rest;
  }

  bool name_tenants_;
  const Sink& sink_;
  absl::flat_hash_map<std::string_view, Gathered, StringHash> families_;
  TypeIndex types_;
  std::string text_;
};

}  // namespace

Metrics TimesOf(const Group& group) {
  Metrics times;
  std::string line;
  const auto add = [&](std::string_view name, std::string_view help, std::optional<Time> time) {
    line.assign(name).append("{").append(group.name->label_text).append("} ");
    AppendFloat(UnixSeconds(time.value_or(Time())), line);
    times.Add({name, MetricType::kGauge, help, line.append("\n"), time});
  };
  add(kPushFailureTime, "When a push to this group was last refused, or 0.", group.failed_at);
  add(kPushTime, "When a push to this group was last taken, or 0.", group.pushed_at);
  return times;
}

void WriteScrape(std::span<const Group> groups, bool name_tenants, const Sink& sink) {
  if (groups.empty()) return;
  ScrapeWriter writer(name_tenants, sink);
  std::deque<Metrics> times;
  for (const Group& group : groups) {
    writer.Gather(*group.metrics, *group.name);
    writer.Gather(times.emplace_back(TimesOf(group)), *group.name);
  }
  writer.Write();
}

}  // namespace heartwatch::push
