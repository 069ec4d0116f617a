#pragma once

#include "evaluator/inquiry/incident_words.h"

namespace heartwatch {

// Why an agent pages or does not, at one moment. In its sentences, backticks mark names.
struct AgentStory {
  struct Part {
    std::string_view title;
    Sentences sentences;
  };

  std::string summary;
  std::vector<Part> parts;

  // What the sentences are made from, for machines.
  std::optional<Episode> episode;
  std::vector<PastNotification> told;
  std::optional<Forecast> forecast;
};

struct Question {
  std::string id;
  std::optional<Time> at;          // Wall time. None for the present.
  std::optional<Excerpt> excerpt;  // None if the agent is not watched.
  Sentences refusals{};            // About its refused reports, which only the server knows.
};

// The caller must have checked that the viewer may see the agent.
absl::StatusOr<AgentStory> Explain(const Question& question, const Viewer& viewer,
                                   const StoreReader& store);

}  // namespace heartwatch
