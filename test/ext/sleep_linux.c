/* Timers that count the machine's sleep. This program's CLOCK_BOOTTIME can jump, as the kernel's
 * does over a suspension, and its timerfds of that clock follow. */
#include <errno.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xuv.h>

#include "events.h"

enum {
  HOUR = 3600000
};

static time_t slept;
static int alarm_fd = -1;
static struct itimerspec alarm_setting;
static bool lacks_alarm;
static uv_timer_t a = {.data = "a"}, b = {.data = "b"}, plain = {.data = "plain"};

int clock_gettime(clockid_t clock, struct timespec *now) {
  int result = (int)syscall(SYS_clock_gettime, clock, now);
  now->tv_sec += clock == CLOCK_BOOTTIME ? slept : 0;
  return result;
}

int timerfd_create(int clock, int flags) {
  if (clock != CLOCK_BOOTTIME)
    return (int)syscall(SYS_timerfd_create, clock, flags);
  errno = EMFILE;
  return lacks_alarm ? -1 : (alarm_fd = (int)syscall(SYS_timerfd_create, clock, flags));
}

static int set_alarm(void) {
  struct itimerspec real = alarm_setting;
  real.it_value.tv_sec = real.it_value.tv_sec > slept ? real.it_value.tv_sec - slept : 1;
  return (int)syscall(SYS_timerfd_settime, alarm_fd, TFD_TIMER_ABSTIME, &real, NULL);
}

int timerfd_settime(int fd, int flags, const struct itimerspec *setting, struct itimerspec *old) {
  if (fd != alarm_fd)
    return (int)syscall(SYS_timerfd_settime, fd, flags, setting, old);
  alarm_setting = *setting;
  return set_alarm();
}

static void suspend_for_hours(int hours) {
  slept += (time_t)hours * 3600;
  if (alarm_fd >= 0)
    EXPECT_OK(set_alarm());
}

static void start(uv_loop_t *loop, uv_timer_t *timer, uint64_t timeout, uint64_t repeat) {
  EXPECT_OK(uv_timer_init(loop, timer));
  EXPECT_OK(xuv_timer_count_sleep(timer, timer != &plain));
  EXPECT_OK(uv_timer_start(timer, note_timer, timeout, repeat));
}

static void expect_hours_left(const uv_timer_t *timer, uint64_t hours) {
  EXPECT_EQ((uv_timer_get_due_in(timer) + HOUR / 2) / HOUR, hours);
}

TEST(timers_that_fell_due_fire_once_and_in_order_on_waking) {
  start(loop, &plain, HOUR, 0);
  start(loop, &b, (uint64_t)2 * HOUR, (uint64_t)2 * HOUR);
  start(loop, &a, HOUR, 0);
  EXPECT_ERROR(xuv_timer_count_sleep(&a, 0), UV_EBUSY);
  EXPECT_LT(run_for(loop, 5), 5);
  suspend_for_hours(24 * 3650);
  AWAIT_NOTES(loop, "a:timer b:timer");
  expect_hours_left(&plain, 1);
  expect_hours_left(&b, 2);
  suspend_for_hours(2);
  AWAIT_NOTES(loop, "b:timer");
  close_all(loop);
}

TEST(a_timer_counts_only_the_sleep_since_its_start) {
  start(loop, &a, (uint64_t)5 * HOUR, 0);
  suspend_for_hours(3);
  start(loop, &b, (uint64_t)4 * HOUR, 0);
  expect_hours_left(&a, 2);
  expect_hours_left(&b, 4);
  suspend_for_hours(3);
  AWAIT_NOTES(loop, "a:timer");
  expect_hours_left(&b, 1);
  for (int restart = 0; restart < 2; restart++) {
    suspend_for_hours(1);
    EXPECT_OK(uv_timer_start(&b, note_timer, (uint64_t)4 * HOUR, 0));
  }
  start(loop, &plain, 1, 0);
  AWAIT_NOTES(loop, "plain:timer");
  expect_hours_left(&b, 4);
  suspend_for_hours(4);
  AWAIT_NOTES(loop, "b:timer");
  EXPECT(!uv_loop_alive(loop));
  close_all(loop);
}

TEST(without_an_alarm_the_loop_looks_by_itself) {
  lacks_alarm = true;
  start(loop, &a, HOUR, 0);
  suspend_for_hours(1);
  AWAIT_NOTES(loop, "a:timer");
  close_all(loop);
}

TEST(a_clock_that_is_not_real_does_not_sleep) {
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  start(loop, &a, HOUR, 0);
  suspend_for_hours(2);
  start(loop, &b, HOUR, 0);
  EXPECT_EQ(uv_timer_get_due_in(&a), HOUR);
  close_all(loop);
}

TEST(a_forked_child_has_an_alarm_of_its_own) {
  int status;
  struct itimerspec left;
  start(loop, &a, HOUR, 0);
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    suspend_for_hours(1);
    AWAIT_NOTES(loop, "a:timer");
    _exit(0);
  }
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
  EXPECT_OK(timerfd_gettime(alarm_fd, &left));
  EXPECT_GT(left.it_value.tv_sec, 3000);
  close_all(loop);
}
