#include "exporter/runtime/word_search.h"

#include "evaluator/config/agent_keys.h"
#include "evaluator/config/declarations.h"
#include "evaluator/policy/meaning.h"

namespace heartwatch {
namespace {

// Searching this much for every word takes no longer than a second turn of the lock.
constexpr size_t kShortText = 100;

Settings DeclaredBy(const Heartbeat& beat, const Config& config) {
  Settings declared;
  const auto declaration = ReadDeclaration(beat.declare, Source::kSelf, beat.agent_id);
  if (!declaration.ok()) return declared;
  const Layer layer = LayerOf(*declaration, /*disowned=*/false, config);
  for (const Assignment& one : layer.assignments) one.key->apply(one.value, declared);
  return declared;
}

}  // namespace

void SearchOutsideLock(Heartbeat& beat, Engine& engine) {
  const size_t length = beat.output.size() + beat.full_output.size() + beat.message.size();
  if (!beat.IsOfRun() || length <= kShortText) return;
  SearchForWords(beat,
                 *engine.With([&](Core& core, Time) { return core.SettingsOf(beat.agent_id); }));

  if (!beat.declare.empty()) SearchForWords(beat, DeclaredBy(beat, *engine.config()));
  // Words that are declared from now on are sought under the lock, so only in what is kept.
  beat.full_output = {};
}

}  // namespace heartwatch
