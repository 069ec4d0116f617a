#include "exporter/http/worker_pool.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

#include <future>

#include "evaluator/base/time.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr size_t kFirstWorkers = 8;
constexpr size_t kMostAtATime = 256;
constexpr size_t kStackBytes = 256 << 10;

// For commands and their own threads, name lookups, mail and tickets.
constexpr size_t kSpareTasks = 48;
constexpr Duration kTryAgainAfter = 1min;

// Set while civetweb starts. It returns true for a thread that is to be kept back.
thread_local const std::function<bool(WorkerPool::Worker)>* keep_back = nullptr;

std::optional<pthread_t> StartThread(WorkerPool::Worker worker) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, worker.run, worker.argument);
  pthread_attr_destroy(&attributes);
  return error == 0 ? std::optional(thread) : std::nullopt;
}

// Takes up the spare tasks while it lives. A pod's limit cannot be read from inside its container,
// so trying is the only way to find it.
class SpareTasks {
 public:
  SpareTasks() {
    const auto wait = [](void* released) -> void* {
      static_cast<const std::shared_future<void>*>(released)->wait();
      return nullptr;
    };
    while (threads_.size() < kSpareTasks) {
      const std::optional<pthread_t> thread = StartThread({wait, &released_});
      if (!thread) break;
      threads_.push_back(*thread);
    }
  }
  SpareTasks(const SpareTasks&) = delete;
  SpareTasks& operator=(const SpareTasks&) = delete;
  ~SpareTasks() {
    release_.set_value();
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  }

 private:
  std::promise<void> release_;
  std::shared_future<void> released_ = release_.get_future();
  std::vector<pthread_t> threads_;
};

}  // namespace

bool WorkerPool::Adopt(const std::function<void()>& start_server,
                       const std::function<bool(const void*)>& is_worker) {
  std::vector<Worker> workers;
  const std::function<bool(Worker)> keep = [&](Worker thread) {
    const bool kept = is_worker(thread.argument);
    if (kept) workers.push_back(thread);
    return kept;
  };
  keep_back = &keep;
  start_server();
  keep_back = nullptr;

  const MutexLock lock(mutex_);
  waiting_.assign(workers.rbegin(), workers.rend());
  capacity_ = static_cast<int>(workers.size());
  return Start(kFirstWorkers);
}

bool WorkerPool::Start(size_t count) {
  for (; count > 0 && !waiting_.empty(); --count) {
    const std::optional<pthread_t> thread = StartThread(waiting_.back());
    if (!thread) return false;
    pthread_detach(*thread);
    waiting_.pop_back();
    ++started_;
  }
  return true;
}

void WorkerPool::Take() {
  if (++busy_ >= started_) MakeRoom();
}

bool WorkerPool::MakeRoom() {
  const MutexLock lock(mutex_);
  if (busy_ >= started_ && !waiting_.empty() && SteadyClock::now() >= next_try_) {
    const SpareTasks spare;
    const bool all =
        Start(std::clamp(static_cast<size_t>(started_) / 2, kFirstWorkers, kMostAtATime));
    const int capacity = started_ + (all ? static_cast<int>(waiting_.size()) : 0);
    if (capacity < capacity_.exchange(capacity)) {
      LogWarning("the limit on tasks leaves room for only {} connections at once", capacity);
    }
    if (!all) next_try_ = SteadyClock::now() + kTryAgainAfter;
  }
  return busy_ < started_;
}

int ConnectionsThatFit(int wanted, int descriptors_each) {
  constexpr rlim_t kFewestSpare = 160;
  const auto each = static_cast<rlim_t>(descriptors_each);
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t ample = static_cast<rlim_t>(wanted) * each * 2 + 8192;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, ample));
  setrlimit(RLIMIT_NOFILE, &limit);

  const rlim_t usable = std::min(limit.rlim_cur, ample);
  const rlim_t spare = std::min(std::max(kFewestSpare, usable / 8), usable * 3 / 4);
  const int fit = std::clamp(static_cast<int>((usable - spare) / each), 1, wanted);
  if (fit < wanted) {
    LogWarning("the limit of {} open files leaves room for only {} connections at once", usable,
               fit);
  }
  return fit;
}

}  // namespace heartwatch

// civetweb 1.15 and 1.16 have no way to start a worker late. They call this in place of the
// C library's, as does everything else in the process, and join no worker unless they are stopped.
// It is weak, so that Clang's sanitizers keep their own in the fuzzers.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::weak]] int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                            void* (*run)(void*), void* argument) noexcept {
  static const auto kReal =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  if (heartwatch::keep_back != nullptr && (*heartwatch::keep_back)({run, argument})) return 0;
  return kReal(thread, attributes, run, argument);
}
