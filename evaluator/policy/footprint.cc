#include "evaluator/policy/footprint.h"

#include "evaluator/policy/runs.h"

namespace heartwatch {
namespace {

// A declaration is kept as it came, as a layer and as settings, and its labels go into each page.
constexpr size_t kCopiesOfDeclaration = 4;
constexpr size_t kBytesPerItem = 64;

constexpr size_t kSlimText = 100;

template <class Item, class... Texts>
size_t BytesOf(const std::vector<Item>& items, Texts Item::*... texts) {
  size_t bytes = items.capacity() * sizeof(Item);
  for ([[maybe_unused]] const Item& item : items) bytes += ((item.*texts).size() + ... + 0);
  return bytes;
}

size_t BytesOf(const Replicas& replicas) {
  size_t bytes = BytesOf(replicas.instances, &Instance::name, &Instance::version);
  for (const Instance& instance : replicas.instances) {
    if (instance.symptoms) bytes += sizeof(Symptoms) + instance.symptoms->message.size();
  }
  return bytes +
         BytesOf(replicas.processes, &Process::instance, &Process::boot_id, &Process::version);
}

size_t BytesOf(const Work& work) {
  size_t bytes = work.output.size() + BytesOf(work.runs, &Run::id, &Run::instance) +
                 BytesOf(work.finishes, &Finish::id, &Finish::instance) +
                 BytesOf(work.failures, &FailedRuns::instance, &FailedRuns::message) +
                 BytesOf(work.runners, &Runner::name) + BytesOf(work.recent_starts) +
                 BytesOf(work.recent_finishes);
  for (const Run& run : work.runs) bytes += run.via.user_agent.size();
  for (const auto& [name, value] : work.values) bytes += kBytesPerItem + name.size();
  return bytes;
}

size_t BytesOf(const Pushes& pushes) {
  size_t bytes = pushes.job.size() + pushes.success_metric.size() + pushes.remark.size();
  for (const auto& [name, value] : pushes.labels)
    bytes += kBytesPerItem + name.size() + value.size();
  return bytes;
}

}  // namespace

size_t FootprintOf(const Declaration& declaration) {
  const auto items = static_cast<size_t>(std::ranges::count(declaration.settings, ','));
  size_t bytes = kCopiesOfDeclaration * declaration.settings.size() + kBytesPerItem * items;
  for (const auto& [name, note] : declaration.notes) bytes += kBytesPerItem + note.size();
  return bytes;
}

size_t FootprintOf(const Agent& agent) {
  size_t bytes = agent.symptoms->message.size() + agent.version.size();
  if (agent.replicas) bytes += BytesOf(*agent.replicas);
  if (agent.work) bytes += BytesOf(*agent.work);
  if (agent.pushes) bytes += BytesOf(*agent.pushes);
  if (!agent.declaration) return bytes;
  for (const std::string& id : agent.settings->ancestors) bytes += kBytesPerItem + id.size();
  return bytes + FootprintOf(*agent.declaration);
}

Heartbeat Slimmed(Heartbeat beat, const Agent& agent) {
  const auto keep_if_known = [](std::string& text, const auto& items, auto member) {
    if (std::ranges::find(items, text, member) == items.end()) text.clear();
  };
  const Replicas& replicas = *agent.replicas;
  if (beat.IsOfRun()) {
    keep_if_known(beat.instance, agent.work->runners, &Runner::name);
  } else {
    keep_if_known(beat.instance, replicas.instances, &Instance::name);
  }
  keep_if_known(beat.boot_id, replicas.processes, &Process::boot_id);
  if (!IsOfOpenRun(agent, beat)) beat.run_id.clear();
  if (beat.type == BeatType::kStarted && replicas.processes.size() >= kRecentStarts)
    beat.type = BeatType::kHeartbeat;
  beat.via.user_agent.clear();
  beat.message = Shorten(beat.message, kSlimText);
  beat.output = std::string(Tail(beat.output, kSlimText));
  std::erase_if(beat.values, [&](const auto& value) {
    return !agent.settings->expect_values.contains(value.first);
  });
  return beat;
}

}  // namespace heartwatch
