// For LD_PRELOAD: makes the disk under $BAD_DISK_DIRECTORY full while the file "full" exists in
// $BAD_DISK_FLAGS, and stalls it while "stalled" does. While "size" exists, the disk has as many
// bytes as that file is long.

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

// -1 if the flag is not raised.
static off_t LengthOf(const char* flag) {
  char path[PATH_MAX];
  struct stat file;
  snprintf(path, sizeof path, "%s/%s", getenv("BAD_DISK_FLAGS"), flag);
  return stat(path, &file) == 0 ? file.st_size : -1;
}

static bool Raised(const char* flag) { return LengthOf(flag) >= 0; }

static off_t RoomLeft(void) {
  off_t room = LengthOf("size");
  DIR* directory = opendir(getenv("BAD_DISK_DIRECTORY"));
  struct stat file;
  for (const struct dirent* entry; (entry = readdir(directory)) != NULL;) {
    if (fstatat(dirfd(directory), entry->d_name, &file, 0) == 0 && S_ISREG(file.st_mode))
      room -= file.st_size;
  }
  closedir(directory);
  return room > 0 ? room : 0;
}

static bool Outgrows(int descriptor, off_t end) {
  struct stat file;
  return Raised("size") && fstat(descriptor, &file) == 0 && end > file.st_size &&
         end - file.st_size > RoomLeft();
}

// SQLite's shared memory is spared: it never grows, so a full disk does not refuse it either.
static bool OnBadDisk(int descriptor) {
  char link[32];
  char path[PATH_MAX] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) < 0) return false;
  return strstr(path, getenv("BAD_DISK_DIRECTORY")) == path && strstr(path, ".db-shm") == NULL;
}

// `end` is where the write would end.
static bool Refused(int descriptor, off_t end) {
  if (!OnBadDisk(descriptor)) return false;
  while (Raised("stalled")) usleep(10000);
  if (!Raised("full") && !Outgrows(descriptor, end)) return false;
  errno = ENOSPC;
  return true;
}

ssize_t write(int descriptor, const void* data, size_t size) {
  const int before = errno;
  const off_t end = lseek(descriptor, 0, SEEK_CUR) + size;
  errno = before;
  return Refused(descriptor, end) ? -1 : syscall(SYS_write, descriptor, data, size);
}

ssize_t pwrite64(int descriptor, const void* data, size_t size, off64_t offset) {
  return Refused(descriptor, offset + size) ? -1
                                            : syscall(SYS_pwrite64, descriptor, data, size, offset);
}

int fsync(int descriptor) { return Refused(descriptor, 0) ? -1 : syscall(SYS_fsync, descriptor); }

int fdatasync(int descriptor) {
  return Refused(descriptor, 0) ? -1 : syscall(SYS_fdatasync, descriptor);
}

// The C++ library may call either name. On 64 bits they are one function.
int statvfs(const char* path, struct statvfs* disk) {
  int (*real)(const char*, struct statvfs*) = dlsym(RTLD_NEXT, "statvfs");
  const int result = real(path, disk);
  if (result != 0 || strstr(path, getenv("BAD_DISK_DIRECTORY")) != path || !Raised("size"))
    return result;
  disk->f_frsize = 1;
  disk->f_blocks = LengthOf("size");
  disk->f_bfree = disk->f_bavail = RoomLeft();
  return 0;
}

int statvfs64(const char* path, struct statvfs64* disk) {
  return statvfs(path, (struct statvfs*)disk);
}
