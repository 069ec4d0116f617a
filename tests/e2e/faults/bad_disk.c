// For LD_PRELOAD: makes the disk under $BAD_DISK_DIRECTORY full while the file "full" exists in
// $BAD_DISK_FLAGS, and stalls it while "stalled" does.

#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool Raised(const char* flag) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", getenv("BAD_DISK_FLAGS"), flag);
  return access(path, F_OK) == 0;
}

// SQLite's shared memory is spared: it never grows, so a full disk does not refuse it either.
static bool OnBadDisk(int descriptor) {
  char link[32];
  char path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) < 0) return false;
  return strstr(path, getenv("BAD_DISK_DIRECTORY")) == path && strstr(path, ".db-shm") == NULL;
}

static bool Refused(int descriptor) {
  if (!OnBadDisk(descriptor)) return false;
  while (Raised("stalled")) usleep(10000);
  if (!Raised("full")) return false;
  errno = ENOSPC;
  return true;
}

ssize_t write(int descriptor, const void* data, size_t size) {
  return Refused(descriptor) ? -1 : syscall(SYS_write, descriptor, data, size);
}

ssize_t pwrite64(int descriptor, const void* data, size_t size, off64_t offset) {
  return Refused(descriptor) ? -1 : syscall(SYS_pwrite64, descriptor, data, size, offset);
}

int fsync(int descriptor) { return Refused(descriptor) ? -1 : syscall(SYS_fsync, descriptor); }

int fdatasync(int descriptor) {
  return Refused(descriptor) ? -1 : syscall(SYS_fdatasync, descriptor);
}
