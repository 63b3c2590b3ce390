/* What a confined process can and can't do. Each case runs in a child, since it is for good. */
#include "ingest/base/scratch.h"
#include "ingest/confine/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void in_child(void (*check)(void)) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    pid_t child = fork();
    if (child == 0) {
        g_assert_no_errno(chdir(folder));
        g_assert_no_errno(mkdir("work", S_IRWXU));
        g_assert_true(g_file_set_contents("input", "trace", -1, NULL));
        g_assert_true(g_file_set_contents("other", "secret", -1, NULL));
        check();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    scratch_remove(folder);
    g_assert_cmpint(status, ==, 0);
}

static void assert_refused(int result, int cause) {
    g_assert_cmpint(errno, ==, cause);
    g_assert_cmpint(result, ==, -1);
}

static void check_files(void) {
    g_assert_true(confine_files("input", "work", NULL));
    g_assert_no_errno(open("input", O_RDONLY));
    g_assert_true(g_file_set_contents("work/output", "rows", -1, NULL));
    assert_refused(open("input", O_WRONLY), EACCES);
    assert_refused(open("other", O_RDONLY), EACCES);
    assert_refused(open(".", O_RDONLY), EACCES);
    assert_refused(unlink("other"), EACCES);
    assert_refused(link("other", "work/hard"), EXDEV);
    g_assert_no_errno(symlink("../other", "work/soft"));
    assert_refused(open("work/soft", O_RDONLY), EACCES);
    g_autofree char *decoded = g_convert("o\0k\0", 4, "UTF-8", "UTF-16LE", NULL, NULL, NULL);
    g_assert_cmpstr(decoded, ==, "ok");
}

static void check_calls(void) {
    g_assert_true(confine_calls(NULL));
    assert_refused(socket(AF_INET, SOCK_DGRAM, 0), EPERM);
    assert_refused(socket(AF_UNIX, SOCK_STREAM, 0), EPERM);
    assert_refused(kill(getppid(), 0), EPERM);
    assert_refused(tgkill(getppid(), getppid(), 0), EPERM);
    g_assert_no_errno(tgkill(getpid(), gettid(), 0));
    struct rlimit limit;
    assert_refused(prlimit(getppid(), RLIMIT_CORE, NULL, &limit), EPERM);
    g_assert_no_errno(getrlimit(RLIMIT_CORE, &limit));
#ifndef __SANITIZE_ADDRESS__
    assert_refused(fork(), EPERM);
#endif
    assert_refused(chmod("other", 0), EPERM);
    assert_refused(truncate("other", 0), EPERM);
    assert_refused(execl("/bin/false", "false", NULL), EPERM);
}

static void test_only_its_own_files(void) {
    enum {
        LANDLOCK_CREATE_RULESET = 444
    };
    if (syscall(LANDLOCK_CREATE_RULESET, NULL, 0, 1) < 1) {
        g_test_skip("this kernel has no Landlock");
        return;
    }
    in_child(check_files);
}

static void test_no_sockets_signals_or_programs(void) {
    in_child(check_calls);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/confine/only-its-own-files", test_only_its_own_files);
    g_test_add_func("/confine/no-sockets-signals-or-programs", test_no_sockets_signals_or_programs);
    return g_test_run();
}
