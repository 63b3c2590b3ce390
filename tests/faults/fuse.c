/* Preloaded into a server, this kills it at a chosen step of its work on files. A rename is over in
 * less than a millisecond, so a signal from outside would seldom fall within one.
 *
 * FUSE_FILE names a file with one int: the steps left. The runner sets it, and reads it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int *steps_left;

__attribute__((constructor)) static void attach(void) {
    const char *path = getenv("FUSE_FILE");
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *shared = mmap(NULL, sizeof *steps_left, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED) {
        abort();
    }
    steps_left = shared;
    close(fd);
    unsetenv("LD_PRELOAD"); /* its children have no fuse */
}

static void step(void) {
    if (steps_left && atomic_fetch_sub(steps_left, 1) == 1) {
        kill(getpid(), SIGKILL);
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define FIND_REAL(name)                                                                            \
    __typeof__(name) *real = NULL;                                                                 \
    *(void **)&real = dlsym(RTLD_NEXT, #name)

#define STEP_AFTER(name, parameters, arguments)                                                    \
    int name parameters {                                                                          \
        FIND_REAL(name);                                                                           \
        int result = real arguments;                                                               \
        step();                                                                                    \
        return result;                                                                             \
    }

STEP_AFTER(mkdir, (const char *path, mode_t mode), (path, mode))
STEP_AFTER(rename, (const char *from, const char *to), (from, to))
STEP_AFTER(symlink, (const char *target, const char *path), (target, path))
STEP_AFTER(unlink, (const char *path), (path))
STEP_AFTER(remove, (const char *path), (path))
STEP_AFTER(fsync, (int fd), (fd))

/* The step comes first, which catches a file that is created and still empty. */
ssize_t write(int fd, const void *data, size_t size) {
    FIND_REAL(write);
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        step();
    }
    return real(fd, data, size);
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
