#pragma once

#include <array>
#include <set>

#include "exporter/kubernetes/objects.h"

namespace heartwatch::kubernetes {

using Pods = std::map<std::string, Pod>;  // By uid.
using Jobs = std::map<std::string, Job>;

// What the cluster shows, arranged by the object that it is about.
class Cluster {
 public:
  void Put(Resource resource, Element json);
  void Remove(Resource resource, Element json);

  // Whatever is not Put between these two calls has been deleted. An empty `space` is all
  // namespaces.
  void BeginList(Resource resource, const std::string& space);
  void EndList(Resource resource, const std::string& space);

  [[nodiscard]] const std::map<std::string, Object>& objects() const { return objects_; }
  [[nodiscard]] const Object* Find(const std::string& key) const;
  [[nodiscard]] const Pods& PodsOf(const std::string& owner) const;
  [[nodiscard]] const std::map<std::string, Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Node* FindNode(const std::string& name) const;

  // Whether the watcher's role keeps it from listing a resource that it can do without.
  [[nodiscard]] bool IsForbidden(Resource resource) const;
  void SetForbidden(Resource resource, const std::string& space, bool forbidden);

  // A deleted Job stays until ForgetDeletedJobs, so that it is seen at least once.
  [[nodiscard]] const Jobs& JobsOf(const std::string& key) const;
  void ForgetDeletedJobs(const std::string& key);

  // The keys of the objects that have changed or gone since the last call.
  std::set<std::string> TakeChanged();

 private:
  struct Place {
    std::string key;  // The object's key, or that of a Job's or Pod's owner.
    bool listed = true;
  };
  using Places = std::map<std::string, Place>;  // By uid, but objects by key and nodes by name.

  Places& PlacesOf(Resource resource) { return places_[static_cast<size_t>(resource)]; }
  void Erase(Resource resource, const std::string& identity);
  void Settle(Resource resource, const std::string& identity, const std::string& key);
  void PutPod(const std::string& uid, Pod pod);
  void PutJob(const std::string& uid, Job job);
  void PutNode(const std::string& name, Node node);
  void EraseJob(const std::string& uid, const std::string& owner);
  void NotePodsChanged(const std::string& owner);

  std::array<Places, kNames<Resource>.size()> places_;
  std::map<std::string, Object> objects_;
  std::map<std::string, Pods> pods_;
  std::map<std::string, Jobs> jobs_;
  std::map<std::string, Job*> jobs_by_key_;  // Those that have not been deleted.
  std::map<std::string, Node> nodes_;
  std::set<std::pair<Resource, std::string>> forbidden_;  // With the namespace.
  std::set<std::string> changed_;
  std::set<std::string> changed_nodes_;
};

}  // namespace heartwatch::kubernetes
