#pragma once

#include <vector>

#include "exporter/api/call.h"

namespace heartwatch {

// Takes one request's heartbeats into the core, however they were spelt, a slice at a time. Each
// that it refuses is counted, and leaves a trace.
class Intake {
 public:
  struct Refusal {
    size_t index;
    absl::Status error;
    bool taken = false;  // All but its `declare`.
  };

  explicit Intake(const Call& call) : call_(call) {}

  void Add(absl::StatusOr<Heartbeat>&& item);

  // Applies what is left, and waits for the store as far as it must.
  absl::Status Finish();

  // Add and Finish for a request of one heartbeat.
  absl::Status TakeOne(absl::StatusOr<Heartbeat>&& item);

  [[nodiscard]] size_t accepted() const { return accepted_; }
  [[nodiscard]] size_t refused() const { return refused_; }
  [[nodiscard]] bool created() const { return created_; }

  // In order, and only the first thousand. An item that was taken without its `declare` has one
  // too.
  [[nodiscard]] const std::vector<Refusal>& refusals() const { return refusals_; }

 private:
  void Apply();
  void Refuse(size_t index, absl::Status error);
  void Complain(Refusal refusal);

  const Call& call_;
  std::vector<std::pair<size_t, Heartbeat>> slice_;
  size_t accepted_ = 0;
  size_t refused_ = 0;
  bool created_ = false;
  Batch must_store_ = 0;
  std::vector<Refusal> refusals_;
  std::vector<std::string> unnamed_finishes_;  // The agents that sent one with no `run_id`.
};

// For a request that is refused before a handler reads it. If it is a report, that is counted and
// leaves a trace, for each agent that a short body names.
void NoteUnreadReport(const Call& call, const absl::Status& error);

}  // namespace heartwatch
