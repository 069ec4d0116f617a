#pragma once

#include "evaluator/inquiry/story.h"
#include "tests/simulation/stage.h"

namespace heartwatch::simulation {

// Asks `explain` about random agents at random moments, and holds its answers to what the receivers
// really took and what the operator really did. A disagreement throws a Violation.
class Inquirer {
 public:
  explicit Inquirer(Stage& stage) : stage_(stage), world_(stage.world), record_(stage.record) {}

  // Asks what comes next, and notes for how long nothing then happened that could change it.
  Story Play();

  // Once the run is over.
  void Check();

 private:
  struct Prediction {
    std::string agent;
    Span undisturbed;
    Duration ahead;  // Wall time, less the true time since the start.
    Forecast forecast;
  };

  AgentStory Ask(const std::string& agent, std::optional<Time> at);
  [[nodiscard]] bool IsDisturbed(const std::string& agent, Duration since) const;
  void CheckPrediction(const Prediction& prediction);
  void CheckTold(const std::string& agent, const AgentStory& story);
  void CheckHolds(const std::string& agent, const Episode& episode);
  void CheckReplay();

  Stage& stage_;
  World& world_;
  const Record& record_;
  std::vector<Prediction> predictions_;
};

}  // namespace heartwatch::simulation
