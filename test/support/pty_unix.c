#include "pty_unix.h"

#include "test.h"

void open_raw_pty(int *master, int *terminal) {
  struct termios settings;
  *master = posix_openpt(O_RDWR | O_NOCTTY);
  EXPECT(*master >= 0 && grantpt(*master) == 0 && unlockpt(*master) == 0);
  *terminal = open(ptsname(*master), O_RDWR | O_NOCTTY);
  EXPECT_OK(tcgetattr(*terminal, &settings));
  cfmakeraw(&settings);
  EXPECT_OK(tcsetattr(*terminal, TCSANOW, &settings));
}
