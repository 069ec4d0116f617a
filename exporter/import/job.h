#pragma once

#include <string>
#include <utility>
#include <vector>

#include "evaluator/base/time.h"

namespace heartwatch {

// Keys with their values as YAML, quoted so that the configuration reads them back unchanged.
class JobSettings {
 public:
  // Each leaves out an empty value.
  void Set(std::string_view key, std::string_view text);
  void Set(std::string_view key, const std::vector<std::string>& list);

  void Set(std::string_view key, Duration length);
  void TurnOn(std::string_view key) { pairs.emplace_back(key, "true"); }

  bool operator==(const JobSettings&) const = default;

  std::vector<std::pair<std::string_view, std::string>> pairs;
};

// What a source says about one agent.
struct FoundJob {
  // Who gets an id that several want, the strongest first.
  enum class Claim : uint8_t {
    kReportsAs,  // The job already reports to heartwatch by exactly this id.
    kSlug,
    kName,
  };

  // For a job that was switched off, whatever it reports.
  void Mute(std::string_view why);

  std::string origin;  // Where in the source it is.
  std::string id;      // Any text, unless the job reports as it.
  Claim claim = Claim::kName;
  std::string key;

  std::string_view dialect;  // `cron` or `on_calendar`, if there are expressions.
  std::vector<std::string> expressions;
  JobSettings rules;    // Essential: without one of these, it would page wrongly.
  JobSettings details;  // Optional: dropped if they do not load.

  std::vector<std::string> notes;  // What was not carried over.
};

struct Findings {
  void Note(std::string_view origin, std::string_view text);
  void LeaveOut(std::string_view origin, std::string_view why);

  std::vector<FoundJob> jobs;
  std::vector<std::string> notes;
};

}  // namespace heartwatch
