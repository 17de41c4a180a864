/* Starting a child on Unix: the search for its program, its descriptors, user and signals. */
#include "job.h"
#include "systems.h"

#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  NOBODY = 65534
};

static struct job job;

static void prepare_shell(const char *script) {
  static char *command[] = {"sh", "-c", NULL, NULL};
  command[2] = (char *)script;
  job_prepare(&job, command);
}

static void make_program(const char *path, const char *text, mode_t mode) {
  int fd = open(path, O_WRONLY | O_CREAT, mode);
  EXPECT_EQ(write(fd, text, strlen(text)), strlen(text));
  close(fd);
}

static void prepare_search(const char *file, const char *variable) {
  static char *command[] = {NULL, "word", NULL};
  static char *environment[2];
  command[0] = (char *)file;
  environment[0] = (char *)variable;
  job_prepare(&job, command);
  job.options.env = environment;
}

TEST(the_search_uses_the_path_of_the_child) {
  EXPECT_OK(mkdir("bin", 0700));
  make_program("bin/tool", "#!/bin/sh\nprintf found", 0700);
  prepare_search("tool", "PATH=/nowhere:/dev/null:bin");
  EXPECT_STR(job_run(&job), "found");

  EXPECT_OK(setenv("PATH", "bin", 1));
  prepare_search("tool", NULL);
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
  prepare_search("tool", NULL);
  job.options.env = NULL;
  EXPECT_STR(job_run(&job), "found");
}

TEST(without_a_path_the_search_covers_the_system_folders) {
  prepare_search("echo", NULL);
  EXPECT_STR(job_run(&job), "word\n");
}

TEST(an_empty_path_entry_is_the_folder_of_the_child) {
  EXPECT_OK(mkdir("bin", 0700));
  make_program("bin/tool", "#!/bin/sh\nprintf found", 0700);
  prepare_search("tool", "PATH=/nowhere:");
  job.options.cwd = "bin";
  EXPECT_STR(job_run(&job), "found");
}

TEST(a_name_with_a_slash_is_not_searched_for) {
  prepare_search("./echo", "PATH=/bin:/usr/bin");
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
}

TEST(a_file_that_cannot_be_executed_is_passed_over_then_reported) {
  make_program("echo", "", 0600);
  prepare_search("echo", "PATH=.:/bin:/usr/bin");
  EXPECT_STR(job_run(&job), "word\n");
  prepare_search("echo", "PATH=.:/nowhere");
  EXPECT_ERROR(job_refusal(&job), UV_EACCES);
}

TEST(a_script_without_an_interpreter_line_runs_in_the_shell) {
  make_program("tool", "printf '%s' \"$1\"", 0700);
  prepare_search("./tool", NULL);
  EXPECT_STR(job_run(&job), "word");
}

TEST(a_name_too_long_is_refused) {
  static char name[8192];
  memset(name, 'x', sizeof name - 1);
  prepare_search(name, "PATH=/bin");
  EXPECT_ERROR(job_refusal(&job), UV_ENAMETOOLONG);
}

TEST(a_failed_start_leaves_no_zombie) {
  prepare_search("/nowhere", NULL);
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
  EXPECT_EQ(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(a_closed_handle_leaves_the_child_for_the_caller_to_reap) {
  int status;
  prepare_shell("exit 3");
  EXPECT_OK(job_start(&job));
  close_all(loop);
  EXPECT_EQ(waitpid(job.process.pid, &status, 0), job.process.pid);
  EXPECT_EQ(WEXITSTATUS(status), 3);
}

TEST(descriptors_may_trade_places) {
  int one[2];
  int two[2];
  char text[4] = "";
  EXPECT(pipe(one) == 0 && pipe(two) == 0);
  int saved_input = dup(0);
  int saved_output = dup(1);
  dup2(one[1], 0);
  dup2(two[1], 1);
  prepare_shell("printf a >&0; printf b");
  job_inherit(&job, 0, 1);
  job_inherit(&job, 1, 0);
  job_run(&job);
  dup2(saved_input, 0);
  dup2(saved_output, 1);
  EXPECT(read(two[0], text, 1) == 1 && read(one[0], text + 1, 1) == 1);
  EXPECT_STR(text, "ab");
}

TEST(pipes_work_when_our_standard_descriptors_are_closed) {
  DIFFERS("spawn-without-stdio");
  prepare_shell("cat");
  job.options.stdio_count = 2;
  close(0);
  close(1);
  EXPECT_OK(job_start(&job));
  job_send(&job, "through");
  job_finish(&job);
  EXPECT_STR(job.text, "through");
}

CHILD(describe) {
  for (int i = 0; i < argc; i++) {
    int flags = fcntl((int)strtol(argv[i], NULL, 10), F_GETFL);
    printf("[%s]", flags < 0 ? "closed" : flags & O_NONBLOCK ? "nonblocking" : "blocking");
  }
  return 0;
}

TEST(only_the_standard_descriptors_are_made_blocking) {
  int ends[2];
  EXPECT_OK(uv_pipe(ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  job_prepare(&job, child_command("describe", "0", "1", "3", NULL));
  job_inherit(&job, 0, ends[0]);
  job_inherit(&job, 3, ends[1]);
  EXPECT_STR(job_run(&job), "[blocking][blocking][nonblocking]");
}

TEST(a_descriptor_in_its_own_slot_survives_close_on_exec) {
  static uv_stdio_container_t stdio[41];
  EXPECT_EQ(fcntl(2, F_DUPFD_CLOEXEC, 40), 40);
  job_prepare(&job, child_command("describe", "39", "40", NULL));
  memcpy(stdio, job.stdio, sizeof job.stdio);
  stdio[40] = (uv_stdio_container_t){UV_INHERIT_FD, {.fd = 40}};
  job.options.stdio = stdio;
  job.options.stdio_count = COUNT_OF(stdio);
  EXPECT_STR(job_run(&job), "[closed][blocking]");
}

TEST(inheritance_can_be_disabled) {
  EXPECT_EQ(dup2(2, 15), 15);
  job_prepare(&job, child_command("describe", "15", NULL));
  EXPECT_STR(job_run(&job), on_macos() ? "[closed]" : "[blocking]");
  uv_disable_stdio_inheritance();
  job_prepare(&job, child_command("describe", "15", NULL));
  EXPECT_STR(job_run(&job), "[closed]");
}

TEST(a_descriptor_of_minus_one_is_invalid) {
  prepare_shell("");
  job_inherit(&job, 0, -1);
  EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
}

CHILD(leads_a_session) {
  return getsid(0) == getpid() && getpgrp() == getpid();
}

TEST(a_detached_child_leads_a_session) {
  for (int detached = 0; detached <= 1; detached++) {
    job_prepare(&job, child_command("leads_a_session", NULL));
    job.options.flags = detached ? UV_PROCESS_DETACHED : 0;
    EXPECT_OK(job_start(&job));
    job_finish(&job);
    EXPECT_EQ(job.status, detached);
  }
}

TEST(a_negative_id_kills_a_group) {
  prepare_shell("sleep 100 & echo; wait");
  job.options.flags = UV_PROCESS_DETACHED;
  EXPECT_OK(job_start(&job));
  RUN_UNTIL(loop, job.length);
  EXPECT_OK(uv_kill(-job.process.pid, SIGKILL));
  job_finish(&job);
  EXPECT_EQ(job.signal, SIGKILL);
}

TEST(the_child_starts_with_default_signals) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  EXPECT_OK(pthread_sigmask(SIG_SETMASK, &blocked, NULL));
  (void)signal(SIGUSR1, SIG_IGN);
  prepare_shell("kill -USR1 $$");
  EXPECT_OK(job_start(&job));
  job_finish(&job);
  EXPECT_EQ(job.signal, SIGUSR1);

  EXPECT_OK(pthread_sigmask(SIG_SETMASK, NULL, &blocked));
  EXPECT(sigismember(&blocked, SIGUSR1) && !sigismember(&blocked, SIGUSR2));
  EXPECT(signal(SIGUSR1, SIG_DFL) == SIG_IGN);
}

TEST(a_change_of_user_drops_the_supplementary_groups) {
  SKIP_IF(!as_root(), "only root may change user");
  EXPECT_OK(setgroups(1, &(gid_t){7}));
  prepare_shell("id -u; id -G");
  job.options.flags = UV_PROCESS_SETUID | UV_PROCESS_SETGID;
  job.options.uid = NOBODY;
  job.options.gid = NOBODY - 1;
  EXPECT_STR(job_run(&job), "65534\n65533\n");
  EXPECT_EQ(getuid(), 0);
}

TEST(a_refused_change_of_user_or_group_is_an_error_of_the_call) {
  if (as_root())
    EXPECT(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
  prepare_shell("");
  job.options.flags = UV_PROCESS_SETUID;
  EXPECT_ERROR(job_refusal(&job), UV_EPERM);
  prepare_shell("");
  job.options.flags = UV_PROCESS_SETGID;
  EXPECT_ERROR(job_refusal(&job), UV_EPERM);
}

static void leave_at_once(void) {
  _exit(77);
}

TEST(fork_handlers_run_when_a_fork_is_asked_for) {
  EXPECT_OK(setenv("XUV_SPAWN", "fork", 1));
  EXPECT_OK(pthread_atfork(NULL, NULL, leave_at_once));
  prepare_shell("");
  EXPECT_OK(job_start(&job));
  job_finish(&job);
  EXPECT_EQ(job.status, 77);
}

static void replace_environment(void) {
  EXPECT_OK(setenv("SET_LATE", "yes", 1) | setenv("PATH", "folder", 1));
}

TEST(the_program_is_sought_and_run_with_the_environment_that_fork_handlers_leave) {
  EXPECT_OK(setenv("XUV_SPAWN", "fork", 1) | unsetenv("PATH"));
  EXPECT_OK(mkdir("folder", 0700) | symlink("/bin/sh", "folder/shell"));
  EXPECT_OK(pthread_atfork(NULL, NULL, replace_environment));
  char *command[] = {"shell", "-c", "echo $SET_LATE", NULL};
  job_prepare(&job, command);
  job.options.env = NULL;
  EXPECT_STR(job_run(&job), "yes\n");
}

TEST(fork_handlers_do_not_run_otherwise) {
  DIFFERS("spawn-without-fork");
  SKIP_IF(under_tsan(), "the sanitizer turns vfork() into fork()");
  EXPECT_OK(unsetenv("XUV_SPAWN"));
  EXPECT_OK(pthread_atfork(NULL, NULL, leave_at_once));
  prepare_shell("printf ran");
  EXPECT_STR(job_run(&job), "ran");
}

TEST(a_slot_with_a_descriptor_below_minus_one_is_ignored) {
  prepare_shell("echo lost >&2 && printf ran");
  job_inherit(&job, 2, UV_ENOENT);
  EXPECT_STR(job_run(&job), "ran");
}

TEST(a_closed_descriptor_leaves_the_pipes_at_their_end) {
  prepare_shell("true");
  job_inherit(&job, 2, 999);
  EXPECT_ERROR(uv_spawn(loop, &job.process, &job.options), UV_EBADF);
  job_listen(&job);
  RUN_UNTIL(loop, job.end_of_output == UV_EOF);
  close_all(loop);
}

TEST(a_child_can_be_killed_through_its_closed_handle) {
  prepare_shell("read line");
  EXPECT_OK(job_start(&job));
  CLOSE(&job.process, NULL);
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
  int status;
  EXPECT_EQ(waitpid(job.process.pid, &status, 0), job.process.pid);
  EXPECT(WIFSIGNALED(status));
  close_all(loop);
}

TEST(a_created_pipe_has_buffers_of_64_kib) {
  prepare_shell("true");
  EXPECT_OK(job_start(&job));
  int size = 0;
  EXPECT_OK(uv_send_buffer_size(HANDLE_OF(&job.input), &size));
  EXPECT(size == 65536 || size == 2 * 65536); /* Linux doubles it. */
  job_finish(&job);
}

#ifdef TEST_ON_EPOLL /* Not the emulation of macOS, which has no such signals. */
TEST(an_ignored_real_time_signal_stays_ignored) {
  SKIP_IF(under_qemu(), "the emulator renumbers real-time signals");
  EXPECT(signal(40, SIG_IGN) != SIG_ERR);
  prepare_shell("kill -40 $$; printf alive");
  EXPECT_STR(job_run(&job), "alive");
}
#endif
