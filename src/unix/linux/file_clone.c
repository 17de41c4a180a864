/* Makes two files share their blocks, on file systems that copy on write. */
#include <sys/ioctl.h>

#include "fs/file.h"

#define CLONE_FILE _IOW(0x94, 9, int) /* FICLONE */

int file_clone(int source, int target, const char *target_path) {
  (void)target_path;
  RETURN_UNINTERRUPTED(ioctl(target, CLONE_FILE, source));
}
