// Preloaded, it logs each hold of the core's lock that takes over 5 ms of processor time, which
// unlike the clock does not grow on a busy machine. Only that lock is tried before it is waited for.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

typedef int (*MutexCall)(pthread_mutex_t*);

static _Thread_local pthread_mutex_t* tried;
static _Thread_local double since;

static double ThreadMillis(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static int Call(_Atomic MutexCall* real, const char* name, pthread_mutex_t* mutex) {
  if (*real == NULL) *real = (MutexCall)dlsym(RTLD_NEXT, name);
  return (*real)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) {
  static _Atomic MutexCall real;
  if (tried == NULL) {
    tried = mutex;
    since = ThreadMillis();
  }
  return Call(&real, __func__, mutex);
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) {
  static _Atomic MutexCall real;
  if (mutex == tried) {
    tried = NULL;
    const double held = ThreadMillis() - since;
    if (held > 5) fprintf(stderr, "lock held for %.1f ms\n", held);
  }
  return Call(&real, __func__, mutex);
}
