#pragma once

#include <absl/functional/function_ref.h>

#include <string>

#include "evaluator/fleet/fleet.h"
#include "evaluator/store/outputs.h"

// What a row of the journal holds, in protobuf's wire format. This is part of the store's format.

namespace heartwatch {

// An agent as the tables `agents` and `agent_times` have it.
struct AgentRecord {
  AgentTimes times;
  std::string json;
};

// An entry adds to one agent's history, or with no `history` says that the tables now have it all.
// Likewise one replaces a slot's record, or with no `json` says that the tables are up to date.
void AppendHistoryEntry(std::string& row, std::string_view agent, std::string_view history);
void AppendRecordEntry(std::string& row, const AgentRecord& record);

// Throws a StoreError if the row is damaged.
void ReadEntries(std::string_view row,
                 absl::FunctionRef<void(std::string_view agent, std::string_view history)> history,
                 absl::FunctionRef<void(AgentRecord)> record);

// What is new in one agent's history, once its runs' outputs are stored and no longer with them.
struct NewHistory : LogbookRow {
  std::vector<StoredOutput> outputs;  // One for each run.
  int64_t last_output_id = 0;         // In place of `last_output`, if that is one of `outputs`.
};

// Encoded histories can be joined end to end, and then decode as one.
std::string EncodeHistory(const LogbookRow& row, std::span<const StoredOutput> outputs);
NewHistory DecodeHistory(std::string agent, std::string_view history);

}  // namespace heartwatch
