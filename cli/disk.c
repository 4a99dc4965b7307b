#include "disk.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void (*announce_wait)(void);

void disk_announce_waits(void (*announce)(void)) {
  announce_wait = announce;
}

int disk_flush_file(int descriptor) {
  if (announce_wait) announce_wait();
  if (fsync(descriptor) == 0) return 0;
  return errno == EINVAL || errno == ENOTSUP || errno == ENOSYS ? 0 : errno;
}

int disk_flush_folder(const char *folder) {
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY);
  if (descriptor < 0) return errno == EACCES ? 0 : errno; // one may be writable, but not readable
  int error = disk_flush_file(descriptor);
  close(descriptor);
  return error;
}
