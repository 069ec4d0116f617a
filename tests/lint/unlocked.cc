// Wrong on purpose, and never built: .ci/lint checks that clang-tidy refuses it.

#include "exporter/runtime/mutex.h"

struct Counter {
  void Add() { ++count; }

  heartwatch::Mutex mutex;
  int count ABSL_GUARDED_BY(mutex) = 0;
};
