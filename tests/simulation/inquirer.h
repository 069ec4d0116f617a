#pragma once

#include "evaluator/inquiry/story.h"
#include "tests/simulation/stage.h"

namespace heartwatch::simulation {

// Asks `explain` about random agents at random moments, and holds its answers to what the receivers
// really took and what the operator really did. A disagreement throws a Violation.
class Inquirer {
 public:
  Inquirer(Stage& stage, uint64_t seed, Tally& tally)
      : stage_(stage), world_(stage.world), record_(stage.record), chance_(seed, tally, nullptr) {}

  // Whenever time has passed. Now and then it asks what comes next, and then notes for how long
  // nothing happens that could change that.
  void Watch();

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
  [[nodiscard]] std::vector<std::string> QuietAgents() const;
  [[nodiscard]] bool MayBeOvertaken(const std::string& agent, std::string_view receiver,
                                    Duration written) const;
  void CheckPrediction(const Prediction& prediction);
  void CheckTold(const std::string& agent, const AgentStory& story);
  void CheckHolds(const std::string& agent, const Episode& episode);
  [[nodiscard]] bool WasCutOff(const Span& span) const;
  [[nodiscard]] bool IsInHistory(const Message& page) const;
  void CheckReplay();

  Stage& stage_;
  World& world_;
  const Record& record_;
  World chance_;  // Its own, so that a seed plays the same whether or not anyone asks.
  std::vector<Prediction> predictions_;
  Duration next_look_{};
  bool following_ = false;
};

}  // namespace heartwatch::simulation
