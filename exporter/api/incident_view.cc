#include "exporter/api/incident_view.h"

namespace heartwatch {

bool MaySeeReceiver(const Caller& caller, const Config& config, std::string_view name) {
  return MaySeeReceiver(caller.reader(), config, name);
}

IncidentView::IncidentView(const Incident& incident, const Core& core, Time now)
    : clock_(core.clock()),
      id_(incident.id()),
      changed_at_(incident.changed_at),
      told_(AddresseesOf(incident, core.outbox())),
      next_(
          NextPageOf(incident, core.incidents().HoldOf(incident, now), core.rotas(), clock_, now)) {
  for (const Step& step : *incident.ladder.steps) {
    for (const RotationRef& named : step.rotations) {
      const Rota* rota = core.rotas().Find(named.name);
      if (rota == nullptr || std::ranges::count(on_call_, named.name, &OnCall::rotation) > 0)
        continue;
      const Shift shift = rota->At(clock_.ToWall(now));
      on_call_.push_back({named.name, rota->NamesIn(shift), rota->ReceiversIn(shift)});
    }
  }
  if (const Incident* root = core.incidents().WithId(incident.explained_in)) {
    root_ = root->agent();
    told_of_root_ = AddresseesOf(*root, core.outbox());
  }
  if (const Incident* one = AcknowledgedOne(incident, core.incidents(), now)) {
    acknowledged_ = true;
    acknowledgement_ = one->acknowledgement;
  }
}

void IncidentView::HideFrom(const Caller& caller, const Config& config) {
  const auto hidden = [&](const std::string& name) {
    return !MaySeeReceiver(caller, config, name);
  };
  if (!root_.empty() && !caller.Sees(config.TenantsOf(root_))) told_of_root_.clear();
  if (acknowledgement_ && !caller.Sees(config.TenantsOf(acknowledgement_->agent)))
    acknowledgement_.reset();
  for (std::vector<Addressee>* list : {&told_, &told_of_root_}) {
    std::erase_if(*list, [&](const Addressee& one) { return hidden(one.receiver); });
  }
  std::erase_if(on_call_,
                [&](const OnCall& one) { return std::ranges::any_of(one.receivers, hidden); });
  if (next_) std::erase_if(next_->receivers, hidden);
  if (next_ && next_->receivers.empty()) next_.reset();
}

void IncidentView::AddTo(Json& alert) const {
  alert["id"] = id_;
  alert["changedAt"] = FormatTime(clock_.ToWall(changed_at_));
  Json& told = alert["told"] = Json::array();
  const auto add = [&](const Addressee& one, const std::string& about) {
    told.push_back({{"receiver", one.receiver},
                    {"state", Name(one.reach)},
                    {"at", OrNull(clock_.ToWall(one.paged_at))},
                    {"about", OrNull(about)}});
  };
  for (const Addressee& one : told_) add(one, "");
  for (const Addressee& one : told_of_root_) {
    if (std::ranges::count(told_, one.receiver, &Addressee::receiver) == 0) add(one, root_);
  }
  alert["acknowledgement"] = !acknowledgement_ ? Json()
                                               : Json{{"at", FormatTime(acknowledgement_->at)},
                                                      {"by", OrNull(acknowledgement_->by)},
                                                      {"detail", OrNull(acknowledgement_->detail)}};
  Json& on_call = alert["onCall"] = Json::array();
  for (const OnCall& one : on_call_)
    on_call.push_back({{"rotation", one.rotation}, {"members", one.members}});
  alert["nextPage"] = !next_ ? Json()
                             : Json{{"at", FormatTime(clock_.ToWall(next_->at))},
                                    {"receivers", next_->receivers},
                                    {"urgency", Name(next_->urgency)},
                                    {"reminder", next_->reminder}};
}

}  // namespace heartwatch
