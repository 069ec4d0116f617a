#include "evaluator/config/audience.h"

namespace heartwatch {

bool MaySeeReceiver(Reader reader, const Config& config, std::string_view name) {
  const Receiver* known = config.FindReceiver(name);
  if (known == nullptr) return reader.empty();
  return known->tenants.empty() || MaySee(reader, known->tenants);
}

bool MayHear(const Receiver& receiver, const Settings& agent) {
  return MaySee(receiver.tenants, agent.tenants) || Notifies(*agent.escalation, receiver.name);
}

Escalation DefaultEscalation(const Config& config, const std::vector<std::string>& tenants) {
  Step everyone;
  for (const std::string& name : config.paging.receivers) {
    const Receiver& receiver = *config.receivers.at(name);
    if (!receiver.follows_tenant && MaySee(receiver.tenants, tenants))
      everyone.notify.push_back(name);
  }
  // Those who take turns are spared while it is another's.
  const std::vector<std::string> all = everyone.notify;
  for (const auto& [name, receivers] : config.paging.rotations) {
    if (std::ranges::all_of(receivers, [&](auto& one) { return Contains(all, one); }))
      everyone.rotations.push_back({name, false, receivers});
  }
  for (const RotationRef& rotation : everyone.rotations)
    std::erase_if(everyone.notify, [&](auto& one) { return Contains(rotation.receivers, one); });
  return std::make_shared<const std::vector<Step>>(1, std::move(everyone));
}

Circles FallBackCircles(const std::vector<Step>& route, const Settings& agent,
                        const Config& config) {
  Circles circles;
  auto& [own, operators, rest] = circles;
  for (const auto& [name, receiver] : config.receivers) {
    if (receiver->follows_tenant || !MayHear(*receiver, agent)) continue;
    if (Notifies(route, name) || !receiver->tenants.empty()) {
      own.push_back(name);
    } else {
      (Notifies(*config.self.escalation, name) ? operators : rest).push_back(name);
    }
  }
  return circles;
}

}  // namespace heartwatch
