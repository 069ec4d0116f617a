#include "evaluator/store/outputs.h"

#include "evaluator/store/compression.h"

namespace heartwatch {

Outputs::Outputs(Database& database)
    : highest_id_(database.Prepare("SELECT max(id) FROM run_outputs")),
      put_(database.PreparePut(kRunOutputs)),
      erase_(database.Prepare("DELETE FROM run_outputs WHERE id = ?1")) {}

StoredOutput Outputs::Add(std::string_view text) {
  if (text.empty()) return {};
  int64_t id = last_id_.value_or(0);
  if (!last_id_) {
    for (highest_id_.With(); highest_id_.Step();) id = highest_id_.Integer(0);
  }
  last_id_ = ++id;
  put_.Run(id, CompressIfLong(text));
  return {id, std::ssize(text)};
}

}  // namespace heartwatch
