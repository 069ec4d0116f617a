#pragma once

#include "evaluator/core/core.h"
#include "evaluator/load/load.h"
#include "tests/unit/support/engines.h"

namespace heartwatch {

// A core whose changes go to a real store.
class StoredCore : public OnEachEngine {
 protected:
  StoredCore() { Start(); }

  // From what the store has.
  void Start() {
    store_ = Must(Store::Open(address_));
    core_ = std::make_unique<Core>(Must(ParseConfig("defaults: {threshold: 10w, max_runtime: 1h}")),
                                   Must(store_->Load()), now_);
  }

  void Send(BeatType type, const std::string& output = "", const std::string& run_id = "") {
    Heartbeat beat;
    beat.agent_id = "a";
    beat.type = type;
    beat.output = output;
    beat.run_id = run_id;
    Must(core_->Report(beat, now_));
  }

  // Twice, as after a commit whose answer was lost.
  void Save() {
    const Changes changes = core_->TakeChanges(now_);
    Must(store_->Write(changes));
    Must(store_->Write(changes));
    core_->Stored(changes);
    Must(store_->FoldAll());
  }

  Time now_ = kMidnight;
  std::unique_ptr<Core> core_;
};

}  // namespace heartwatch
