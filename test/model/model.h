/* Random programs for an event loop, and a model of what each may see. A seed decides everything:
 * the clock is stopped unless the program moves it, and the program itself plays every peer. */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>
#include <stdlib.h>
#include <uv.h>

#include "bytes.h"

#define NS_PER_MS UINT32_C(1000000)
#define END_OF_TIME UINT64_MAX

/* A handle under test. Each kind extends this, and it is freed in its close callback. */
struct subject {
  union uv_any_handle as;
  const struct kind *kind;
  unsigned id;
  unsigned requests; /* accepted, and not yet called back */
  bool referenced;
  bool closing;
};

struct kind {
  const char *name;
  size_t size;
  void (*open)(struct subject *subject);
  void (*act)(struct subject *subject);
  /* The rest are optional. */
  void (*verify)(struct subject *subject);    /* between any two steps, until it is closing */
  void (*after_run)(struct subject *subject); /* uv_run() has made at least one iteration */
  bool (*drain)(struct subject *subject);     /* has the peer read; true once nothing is pending */
  void (*closed)(struct subject *subject);
  /* Whether it needed a callback before `time`, in ns, so that no wait may last until then. */
  bool (*is_due)(struct subject *subject, uint64_t time);
};

extern const struct kind timer_kind, idle_kind, prepare_kind, check_kind, async_kind, stream_kind,
    udp_kind, listener_kind;

/* Where a program runs if not on the OS: see world.c. */
struct world {
  uv_loop_t *(*open)(void);
  void (*close)(void);
  uint64_t (*loop_time)(const uv_loop_t *loop); /* in ns */
};

/* What a program is made of. The kernel, not the library, orders descriptors that are ready
 * together, so a program can be compared only if at most one ever is. */
struct profile {
  const char *name;
  const struct kind *slots[12];
  bool jobs;
  bool quiet_peers;      /* nothing is read and no write fills a socket, so none needs polling */
  bool nondeterministic; /* many descriptors, and real TCP and UDP: for the model alone */
  const struct world *world; /* or NULL. In a world the loop waits, and time passes by itself. */
};

/* Requests are called back in several phases. */
enum phase {
  PHASE_ANY,
  PHASE_IDLE,
  PHASE_PREPARE,
  PHASE_POLL,
  PHASE_CHECK,
  PHASE_CLOSE,
  PHASE_TIMERS
};

/* The program that is running. */
extern struct program {
  uv_loop_t *loop;
  const struct profile *profile;
  struct subject *slots[12];
  unsigned requests;
  unsigned runs;      /* calls of uv_run() that have begun */
  uint64_t run_began; /* the time of the last one */
  bool running;
} program;

/* program.c */
void program_run(const struct profile *profile);
uint64_t program_iteration(void); /* how many times the loop has polled */
void callback_begin(enum phase phase);
void callback_end(struct subject *subject); /* takes a few more steps */
void request_begin(struct subject *subject);
void request_end(struct subject *subject);

/* journal.c: the seed, and its log. */
void journal_begin(unsigned seed);
void journal_print(FILE *stream);
unsigned pick(unsigned bound);
bool one_in(unsigned count);
__attribute__((format(printf, 2, 3))) void note(const struct subject *subject, const char *format,
                                                ...);
_Noreturn void fail(const char *rule, const char *file, int line);
#define REQUIRE(rule) ((rule) ? (void)0 : fail(#rule, __FILE__, __LINE__))

/* clock.c */
void clock_freeze(bool frozen);
void clock_advance(unsigned ms);
uint64_t clock_now(void);

/* world.c and listeners.c */
#define WORLD_ADDRESS "10.0.0.1"
extern const struct world simulated_world;
uv_loop_t *world_peer(void);
bool listeners_have_callers(void);

/* jobs.c */
void jobs_open(void);
void jobs_act(void);
void jobs_after_run(void);
bool jobs_drain(void);
void jobs_close(void);

#endif
