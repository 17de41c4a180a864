/* Pseudo-terminals for tests that only move bytes. */
#ifndef TEST_PTY_UNIX_H
#define TEST_PTY_UNIX_H

/** Opens both sides of a pty that neither echoes nor changes a byte. */
void open_raw_pty(int *master, int *terminal);

#endif
