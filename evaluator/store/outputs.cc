#include "evaluator/store/outputs.h"

#include "evaluator/store/compression.h"

namespace heartwatch {

Outputs::Outputs(Database& database)
    : database_(database),
      put_(database.PreparePut(kRunOutputs)),
      erase_(database.Prepare("DELETE FROM run_outputs WHERE id = ?1")) {}

StoredOutput Outputs::Add(std::string_view text) {
  if (text.empty()) return {};
  if (!last_id_) last_id_ = database_.Number("SELECT max(id) FROM run_outputs");
  const int64_t id = ++*last_id_;
  put_.Run(id, CompressIfLong(text));
  return {id, std::ssize(text)};
}

}  // namespace heartwatch
