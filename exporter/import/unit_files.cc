// Where units and their drop-ins lie, as systemd.unit(5) describes it.

#include "exporter/import/unit_files.h"

#include "exporter/import/kinds.h"

namespace heartwatch {
namespace {

namespace fs = std::filesystem;

constexpr auto kSystemDirectories =
    Names("/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system",
          "/usr/lib/systemd/system", "/lib/systemd/system");

// If `directory` is one of the system's, all of them under the same root. Otherwise just itself.
std::vector<fs::path> SearchPathOf(const fs::path& directory) {
  std::error_code ignored;
  const std::string path = weakly_canonical(absolute(directory, ignored), ignored);
  for (const std::string_view known : kSystemDirectories) {
    if (!path.ends_with(known)) continue;
    std::vector<fs::path> all;
    all.reserve(kSystemDirectories.size());
    for (const std::string_view other : kSystemDirectories) {
      all.emplace_back(path.substr(0, path.size() - known.size()).append(other));
    }
    return all;
  }
  return {directory};
}

// The unit that a heading of `systemctl cat` is about, and whether a drop-in follows.
std::optional<std::pair<std::string, bool>> ParseHeading(std::string_view line) {
  if (!line.starts_with("# /") || line.find(' ', 2) != std::string_view::npos) return std::nullopt;
  const fs::path path = line.substr(2);
  if (path.extension() == ".timer" || path.extension() == ".service") {
    return std::pair(path.filename().string(), false);
  }
  if (path.extension() == ".conf" && path.parent_path().extension() == ".d") {
    return std::pair(path.parent_path().stem().string(), true);
  }
  return std::nullopt;
}

// "a-b@c.timer" has the drop-ins of "a-b@.timer" and "a-.timer" too. The first one wins.
std::vector<std::string> DropInNames(const std::string& name) {
  std::vector<std::string> names{name};
  if (!TemplateOf(name).empty()) names.push_back(TemplateOf(name));
  const std::string type = fs::path(name).extension();
  for (size_t dash = name.rfind('-', name.find('@')); dash != std::string::npos && dash > 0;
       dash = name.rfind('-', dash - 1)) {
    names.push_back(name.substr(0, dash + 1) + type);
  }
  return names;
}

}  // namespace

absl::StatusOr<UnitFiles> UnitFiles::Open(const std::string& source) {
  UnitFiles files;
  const fs::path path = source;
  absl::Status status;
  if (source != "-" && IsDirectory(path)) {
    status = files.Search(path, /*take_timers=*/true);
  } else if (const absl::StatusOr<std::string> text = ReadSourceText(source); !text.ok()) {
    status = text.status();
  } else if (path.extension() == ".timer") {
    files.timers_.insert(path.filename());
    status = files.Search(path.has_parent_path() ? path.parent_path() : ".", false);
  } else {
    files.ReadPrinted(*text, (source == "-" ? "timer" : path.stem().string()) + ".timer");
  }
  if (!status.ok()) return status;
  return files;
}

// What comes before any heading is the unit `name`.
void UnitFiles::ReadPrinted(const std::string& text, std::string name) {
  std::string part;
  const auto finish_part = [&] {
    if (Trim(part).empty()) return;
    if (name.ends_with(".timer") && part.find("[Timer]") != std::string::npos) timers_.insert(name);
    printed_[name].Read(std::exchange(part, ""));
  };
  bool after_gap = true;  // A file's own first line is often a comment with its path.
  for (const std::string_view line : Split(text, '\n')) {
    if (const auto heading = after_gap ? ParseHeading(Trim(line)) : std::nullopt) {
      finish_part();
      const auto& [unit, drop_in] = *heading;
      if (!drop_in) printed_[name = unit] = {};
      // The drop-ins of instances follow their template, and only they name the instance.
      if (drop_in && TemplateOf(unit) == name) {
        printed_[unit] = printed_[name];
        name = unit;
        if (unit.ends_with(".timer")) timers_.insert(unit);
      }
    } else {
      part.append(line).append("\n");
    }
    after_gap = Trim(line).empty();
  }
  finish_part();
}

// A directory stands for the timers in it, and for all that its search path enables.
absl::Status UnitFiles::Search(const fs::path& directory, bool take_timers) {
  directories_ = SearchPathOf(directory);
  for (const fs::path& place : directories_) {
    if (!IsDirectory(place)) continue;
    const auto entries = ListDirectory(place);
    if (!entries.ok()) return entries.status();
    std::error_code ignored;
    const bool take = take_timers && equivalent(place, directory, ignored);
    for (const fs::path& entry : *entries) {
      if (take && entry.extension() == ".timer") timers_.insert(entry.filename());
      if (entry.extension() != ".wants" && entry.extension() != ".requires") continue;
      for (const fs::path& link : ListDirectory(entry).value_or(std::vector<fs::path>())) {
        if (link.extension() != ".timer") continue;
        enabled_.emplace(link.filename(), link);
        if (take_timers) timers_.insert(link.filename());
      }
    }
  }
  return absl::OkStatus();
}

std::optional<fs::path> UnitFiles::FileOf(const std::string& name) const {
  for (const std::string& file : {name, TemplateOf(name)}) {
    for (const fs::path& directory : directories_) {
      std::error_code ignored;
      if (!file.empty() && exists(directory / file, ignored)) return directory / file;
    }
  }
  if (const auto link = enabled_.find(name); link != enabled_.end()) return link->second;
  return std::nullopt;
}

absl::StatusOr<std::vector<fs::path>> UnitFiles::DropInsOf(const std::string& name) const {
  std::vector<fs::path> places;
  for (const fs::path& directory : directories_) {
    for (const std::string& unit : DropInNames(name)) places.push_back(directory / (unit + ".d"));
  }
  for (const fs::path& directory : directories_) {
    places.push_back(directory / (name.substr(name.rfind('.') + 1) + ".d"));
  }
  std::map<std::string, fs::path> by_name;
  for (const fs::path& place : places) {
    if (!IsDirectory(place)) continue;
    const auto files = ListDirectory(place);
    if (!files.ok()) return files.status();
    for (const fs::path& file : *files) {
      const std::string own = file.filename();
      if (own.ends_with(".conf") && !own.starts_with('.')) by_name.emplace(own, file);
    }
  }
  std::vector<fs::path> in_order;
  in_order.reserve(by_name.size());
  for (const auto& [own, file] : by_name) in_order.push_back(file);
  return in_order;
}

absl::StatusOr<SystemdUnit> UnitFiles::Load(const std::string& name) const {
  for (const std::string& known : {name, TemplateOf(name)}) {
    if (const auto unit = printed_.find(known); unit != printed_.end()) return unit->second;
  }
  const std::optional<fs::path> file =
      name.find('/') == std::string::npos ? FileOf(name) : std::nullopt;
  std::error_code error;
  const fs::path real = file ? canonical(*file, error) : fs::path();
  if (real.empty()) return absl::NotFoundError("its file is missing");
  if (!is_regular_file(real, error) || fs::is_empty(real, error)) {
    return absl::NotFoundError("it is masked");
  }
  if (real.filename() != name && timers_.contains(real.filename()) && InstanceOf(name).empty()) {
    return absl::NotFoundError("it is another name for " + real.filename().string());
  }
  absl::StatusOr<std::vector<fs::path>> parts = DropInsOf(name);
  if (!parts.ok()) return parts.status();
  parts->insert(parts->begin(), real);
  SystemdUnit unit;
  for (const fs::path& part : *parts) {
    if (!is_regular_file(part, error)) continue;  // A link to /dev/null masks a drop-in.
    const absl::StatusOr<std::string> text = ReadSourceText(part);
    if (!text.ok()) return text.status();
    unit.Read(*text);
  }
  return unit;
}

}  // namespace heartwatch
