#include "exporter/kubernetes/cluster.h"

#include "evaluator/base/json_text.h"

namespace heartwatch::kubernetes {
namespace {

// For each CronJob, while heartwatch is away.
constexpr int kMostDeletedJobs = 50;

bool IsDeleted(const Jobs::value_type& entry) { return entry.second.deleted; }

template <class Group>
const Group& GroupIn(const std::map<std::string, Group>& groups, const std::string& key) {
  static const Group kNone;
  const auto found = groups.find(key);
  return found == groups.end() ? kNone : found->second;
}

template <class Group>
void EraseFrom(std::map<std::string, Group>& groups, const std::string& key,
               const std::string& uid) {
  groups[key].erase(uid);
  if (groups[key].empty()) groups.erase(key);
}

// Whether the key is in the namespace. This relies on a namespace having no dot in its name.
bool IsIn(std::string_view key, const std::string& space) {
  return space.empty() || key.substr(key.find('.') + 1).starts_with(space + ".");
}

// Objects go by name, not uid: one that is deleted and made again is still the same agent.
std::string IdentityOf(Resource resource, Element json) {
  if (resource == Resource::kNode) return TextOf(json, "/metadata/name");
  if (!BecomesAgent(resource)) return TextOf(json, "/metadata/uid");
  return KeyOf(resource, TextOf(json, "/metadata/namespace"), TextOf(json, "/metadata/name"));
}

}  // namespace

void Cluster::Put(Resource resource, Element json) {
  const std::string identity = IdentityOf(resource, json);
  if (resource == Resource::kPod) return PutPod(identity, ReadPod(json));
  if (resource == Resource::kJob) return PutJob(identity, ReadJob(json));
  if (resource == Resource::kNode) return PutNode(identity, ReadNode(json));
  std::optional<Object> object = ReadObject(resource, json);
  Settle(resource, identity, object ? identity : "");
  if (object) objects_[identity] = *std::move(object);
  changed_.insert(identity);
}

void Cluster::Remove(Resource resource, Element json) {
  Put(resource, json);  // The deletion may be the first news of how a Job ended.
  Erase(resource, IdentityOf(resource, json));
}

// Files an item under `key`, moving it if need be, since a Pod can be orphaned or adopted. An empty
// key only removes it.
void Cluster::Settle(Resource resource, const std::string& identity, const std::string& key) {
  Places& places = PlacesOf(resource);
  const auto before = places.find(identity);
  if (before != places.end() && before->second.key != key) Erase(resource, identity);
  if (!key.empty()) places[identity] = {key};
}

void Cluster::PutPod(const std::string& uid, Pod pod) {
  Settle(Resource::kPod, uid, pod.owner);
  if (pod.owner.empty()) return;
  Pod& kept = pods_[pod.owner][uid];
  // Keep the earlier fault: the containers of a Pod that is being deleted only say they were
  // killed.
  if (pod.deleting && !pod.disrupted)
    std::tie(pod.fault, pod.exits) = std::tie(kept.fault, kept.exits);
  const auto job = jobs_by_key_.find(pod.owner);
  if (job != jobs_by_key_.end() && pod.fault.IsDefinite() &&
      pod.created >= job->second->last_attempt.began) {
    job->second->last_attempt = {pod.created, pod.fault, pod.exits};
  }
  NotePodsChanged(pod.owner);
  kept = std::move(pod);
}

void Cluster::PutJob(const std::string& uid, Job job) {
  Settle(Resource::kJob, uid, job.owner);
  if (job.owner.empty()) return;
  Job& kept = jobs_[job.owner][uid];
  job.last_attempt = std::move(kept.last_attempt);
  kept = std::move(job);
  jobs_by_key_[kept.key] = &kept;
  changed_.insert(kept.owner);
}

void Cluster::PutNode(const std::string& name, Node node) {
  Settle(Resource::kNode, name, name);
  if (name.empty() || nodes_[name] == node) return;
  nodes_[name] = std::move(node);
  changed_nodes_.insert(name);
}

// One pass over the Pods serves all the nodes of a zone that fails.
std::set<std::string> Cluster::TakeChanged() {
  if (const std::set<std::string> nodes = std::exchange(changed_nodes_, {}); !nodes.empty()) {
    const auto is_there = [&](const auto& entry) { return nodes.contains(entry.second.node); };
    for (const auto& [owner, pods] : pods_) {
      if (std::ranges::any_of(pods, is_there)) NotePodsChanged(owner);
    }
  }
  return std::exchange(changed_, {});
}

void Cluster::NotePodsChanged(const std::string& owner) {
  if (const auto job = jobs_by_key_.find(owner); job != jobs_by_key_.end()) {
    changed_.insert(job->second->owner);
  }
  for (auto object = objects_.lower_bound(owner);
       object != objects_.end() && object->second.PodOwner() == owner; ++object) {
    changed_.insert(object->first);
  }
}

void Cluster::Erase(Resource resource, const std::string& identity) {
  const auto place = PlacesOf(resource).extract(identity);
  if (!place) return;
  const std::string& key = place.mapped().key;
  if (resource == Resource::kPod) {
    EraseFrom(pods_, key, identity);
    return NotePodsChanged(key);
  }
  if (resource == Resource::kNode) {
    if (nodes_.extract(key).mapped().dead_since) changed_nodes_.insert(key);
    return;
  }
  changed_.insert(key);
  if (resource == Resource::kJob) return EraseJob(identity, key);
  objects_.erase(key);
}

void Cluster::EraseJob(const std::string& uid, const std::string& owner) {
  Jobs& jobs = jobs_[owner];
  Job& job = jobs[uid];
  // A list can show a new Job under this name before it shows that this one has gone.
  const auto named = jobs_by_key_.find(job.key);
  if (named != jobs_by_key_.end() && named->second == &job) jobs_by_key_.erase(named);
  job.deleted = true;
  if (std::ranges::count_if(jobs, IsDeleted) <= kMostDeletedJobs) return;
  jobs.erase(std::ranges::min_element(jobs, {}, [](const auto& entry) {
    return IsDeleted(entry) ? entry.second.finished : kNever;
  }));
}

void Cluster::ForgetDeletedJobs(const std::string& key) {
  const auto jobs = jobs_.find(key);
  if (jobs == jobs_.end()) return;
  std::erase_if(jobs->second, IsDeleted);
  if (jobs->second.empty()) jobs_.erase(jobs);
}

void Cluster::BeginList(Resource resource, const std::string& space) {
  for (auto& [identity, place] : PlacesOf(resource)) place.listed &= !IsIn(place.key, space);
}

void Cluster::EndList(Resource resource, const std::string& space) {
  std::vector<std::string> absent;
  for (const auto& [identity, place] : PlacesOf(resource)) {
    if (!place.listed && IsIn(place.key, space)) absent.push_back(identity);
  }
  for (const std::string& identity : absent) Erase(resource, identity);
}

const Object* Cluster::Find(const std::string& key) const {
  const auto found = objects_.find(key);
  return found == objects_.end() ? nullptr : &found->second;
}

const Node* Cluster::FindNode(const std::string& name) const {
  const auto found = nodes_.find(name);
  return found == nodes_.end() ? nullptr : &found->second;
}

bool Cluster::IsForbidden(Resource resource) const {
  const auto first = forbidden_.lower_bound({resource, ""});
  return first != forbidden_.end() && first->first == resource;
}

void Cluster::SetForbidden(Resource resource, const std::string& space, bool forbidden) {
  forbidden_.erase({resource, space});
  if (forbidden) forbidden_.emplace(resource, space);
}

const Pods& Cluster::PodsOf(const std::string& owner) const { return GroupIn(pods_, owner); }
const Jobs& Cluster::JobsOf(const std::string& key) const { return GroupIn(jobs_, key); }

}  // namespace heartwatch::kubernetes
