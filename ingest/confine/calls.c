/* A seccomp filter, for what Landlock does not cover. */
#include "ingest/confine/confine.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined(__powerpc64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_PPC64LE
#elif defined(__riscv)
#define OWN_ARCHITECTURE AUDIT_ARCH_RISCV64
#endif

enum {
    /* From here on, numbers are the same everywhere. These calls are all younger than Linux 5.0,
     * so libraries do without them; among them are other ways to sockets, signals and modes. */
    FIRST_RECENT_CALL = 424
};

static const uint32_t REFUSED[] = {
    SYS_socket,
    SYS_connect,
    SYS_execve,
    SYS_execveat,
    SYS_kill,
    SYS_tkill,
    SYS_truncate,
    SYS_fchmod,
    SYS_fchmodat,
    SYS_fchown,
    SYS_fchownat,
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
    SYS_utimensat,
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
#ifdef SYS_chmod
    SYS_chmod,
    SYS_chown,
    SYS_lchown,
    SYS_utime,
    SYS_utimes,
    SYS_futimesat,
    SYS_fork,
    SYS_vfork,
#endif
#ifndef __SANITIZE_ADDRESS__ /* whose search for leaks traces this process from another */
    SYS_ptrace,
#endif
#ifdef SYS_socketcall
    SYS_socketcall,
#endif
};

static void add(GArray *filter, struct sock_filter step) {
    g_array_append_val(filter, step);
}

static void load(GArray *filter, size_t offset) {
    add(filter, (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset));
}

static void answer(GArray *filter, uint32_t verdict) {
    add(filter, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, verdict));
}

/* Each compares what was loaded last. */
static void answer_if(GArray *filter, uint16_t comparison, uint32_t value, uint32_t verdict) {
    add(filter, (struct sock_filter)BPF_JUMP(BPF_JMP | comparison | BPF_K, value, 0, 1));
    answer(filter, verdict);
}

static void answer_unless(GArray *filter, uint32_t value, uint32_t verdict) {
    add(filter, (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0));
    answer(filter, verdict);
}

/* Settles `call`: it is allowed only where its first argument passes the comparison. */
static void allow_only_if(GArray *filter, uint32_t call, uint16_t comparison, uint32_t value) {
    enum {
        STEPS_THAT_FOLLOW = 4
    };
    add(filter,
        (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, STEPS_THAT_FOLLOW));
    load(filter, offsetof(struct seccomp_data, args));
    answer_if(filter, comparison, value, SECCOMP_RET_ALLOW);
    answer(filter, SECCOMP_RET_ERRNO | EPERM);
}

static GArray *build_filter(void) {
    GArray *filter = g_array_new(FALSE, FALSE, sizeof(struct sock_filter));
    load(filter, offsetof(struct seccomp_data, arch));
    answer_unless(filter, OWN_ARCHITECTURE, SECCOMP_RET_ERRNO | ENOSYS);
    load(filter, offsetof(struct seccomp_data, nr));
    answer_if(filter, BPF_JGE, FIRST_RECENT_CALL, SECCOMP_RET_ERRNO | ENOSYS);
    for (size_t i = 0; i < G_N_ELEMENTS(REFUSED); i++) {
        answer_if(filter, BPF_JEQ, REFUSED[i], SECCOMP_RET_ERRNO | EPERM);
    }
    /* It may raise a signal in itself, and ask for its own limits. */
    allow_only_if(filter, SYS_tgkill, BPF_JEQ, (uint32_t)getpid());
    allow_only_if(filter, SYS_prlimit64, BPF_JEQ, 0);
#ifndef __SANITIZE_ADDRESS__
    /* Threads only: a second process would have memory of its own, and outlive the first. */
    allow_only_if(filter, SYS_clone, BPF_JSET, CLONE_THREAD);
#endif
    answer(filter, SECCOMP_RET_ALLOW);
    return filter;
}

bool confine_calls(GError **error) {
    if (prctl(PR_GET_SECCOMP) < 0) {
        return true;
    }
    g_autoptr(GArray) filter = build_filter();
    struct sock_fprog program = {(unsigned short)filter->len, (struct sock_filter *)filter->data};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "cannot cut the process off from the network: %s", g_strerror(errno));
        return false;
    }
    return true;
}
