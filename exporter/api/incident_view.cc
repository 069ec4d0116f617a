#include "exporter/api/incident_view.h"

namespace heartwatch {

bool MaySeeReceiver(const Caller& caller, const Config& config, std::string_view name) {
  const Receiver* known = config.FindReceiver(name);
  if (known == nullptr) return caller.tenant.empty();
  return known->tenants.empty() || caller.Sees(known->tenants);
}

IncidentView::IncidentView(const Incident& incident, const Core& core, Time now)
    : clock_(core.clock()),
      id_(incident.id()),
      told_(AddresseesOf(incident, core.outbox())),
      next_(NextPageOf(incident, core.incidents().HoldOf(incident, now), clock_, now)) {
  if (next_) next_step_ = *next_->step;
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
  std::erase_if(next_step_.notify, hidden);
  if (next_step_.notify.empty()) next_.reset();
}

void IncidentView::AddTo(Json& alert) const {
  alert["id"] = id_;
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
  alert["nextPage"] = !next_ ? Json()
                             : Json{{"at", FormatTime(clock_.ToWall(next_->at))},
                                    {"receivers", next_step_.notify},
                                    {"urgency", Name(next_step_.urgency)},
                                    {"reminder", next_->reminder}};
}

}  // namespace heartwatch
