#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "exporter/runtime/mutex.h"

namespace heartwatch {

// civetweb holds a thread for each open connection, and would start them all at once. This keeps
// them back, and starts them as connections come, for as long as that leaves room under whatever
// limits the tasks of the process. A thread that has started stays.
class WorkerPool {
 public:
  struct Worker {
    void* (*run)(void*);
    void* argument;
  };

  // Calls `start_server`, and keeps back every thread that it starts for which `is_worker` holds.
  // Returns false if not even a few of them can then be started.
  bool Adopt(const std::function<void()>& start_server,
             const std::function<bool(const void* argument)>& is_worker);

  // A worker calls these as it takes and leaves a connection.
  void Take();
  void Leave() { --busy_; }

  // Starts more workers if none is free. Returns false if that did not help.
  bool MakeRoom();

  [[nodiscard]] int busy() const { return busy_; }

  // How many there can be, as far as is known.
  [[nodiscard]] int capacity() const { return capacity_; }

 private:
  bool Start(size_t count) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::atomic<int> busy_ = 0;
  std::atomic<int> started_ = 0;
  std::atomic<int> capacity_ = 0;

  Mutex mutex_;
  std::vector<Worker> waiting_ ABSL_GUARDED_BY(mutex_);
  SteadyTime next_try_ ABSL_GUARDED_BY(mutex_);
};

// Raises the soft limit on descriptors, and says how many of `wanted` connections fit under it
// beside the store, the sender and commands.
int ConnectionsThatFit(int wanted, int descriptors_each);

}  // namespace heartwatch
