/* The library of nif_test.py: each function misbehaves, or does what a VM could get in the way of. */
#include <erl_nif.h>
#include <sys/wait.h>
#include <unistd.h>

#define NIF(name) static ERL_NIF_TERM name(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[])

static ErlNifResourceType *type;

static void destroy(ErlNifEnv *env, void *object) { enif_free(*(void **)object); }

static int load(ErlNifEnv *env, void **data, ERL_NIF_TERM info) {
    return !(type = enif_open_resource_type(env, NULL, "block", destroy, ERL_NIF_RT_CREATE, NULL));
}

static int *volatile nowhere;

NIF(fault) { return enif_make_int(env, *nowhere); }

NIF(give_up) { abort(); }

static int descend(volatile char *above) {
    volatile char frame[512] = {*above};
    return nowhere ? 0 : descend(frame) + frame[1];
}

NIF(overflow) { return enif_make_int(env, descend("")); }

/* block(InResource, Outside) makes a resource that holds so many bytes of each kind. */
NIF(block) {
    unsigned long inside, outside;
    enif_get_ulong(env, argv[0], &inside);
    enif_get_ulong(env, argv[1], &outside);
    void **object = memset(enif_alloc_resource(type, sizeof *object + inside), 1, sizeof *object + inside);
    ERL_NIF_TERM term = enif_make_resource(env, object);
    if ((*object = enif_alloc(outside))) memset(*object, 1, outside);
    else term = enif_make_atom(env, "refused");
    enif_release_resource(object);
    return term;
}

NIF(for_ever) {
    ErlNifPid parent;
    enif_get_local_pid(env, argv[0], &parent);
    enif_send(env, &parent, NULL, enif_make_atom(env, "inside"));
    for (;;) pause();
}

/* Returns once the child has ended, without waiting for it. */
NIF(start_child) {
    siginfo_t information;
    pid_t child = fork();
    if (child == 0) _exit(7);
    waitid(P_PID, child, &information, WEXITED | WNOWAIT);
    return enif_make_int(env, child);
}

NIF(wait_for_child) {
    int child, status;
    enif_get_int(env, argv[0], &child);
    return enif_make_int(env, waitpid(child, &status, 0) == child ? WEXITSTATUS(status) : -1);
}

#ifdef MISSING_SYMBOL
void enif_from_the_future(void);
void call_it(void) { enif_from_the_future(); }
#endif

#ifdef NEWER
#undef ERL_NIF_MINOR_VERSION
#define ERL_NIF_MINOR_VERSION 99
#endif

static ErlNifFunc functions[] = {
    {"fault", 0, fault}, {"dirty_fault", 0, fault, ERL_NIF_DIRTY_JOB_CPU_BOUND}, {"give_up", 0, give_up},
    {"overflow", 0, overflow}, {"block", 2, block}, {"for_ever", 1, for_ever, ERL_NIF_DIRTY_JOB_IO_BOUND},
    {"start_child", 0, start_child}, {"wait_for_child", 1, wait_for_child},
};
ERL_NIF_INIT(troubles, functions, load, NULL, NULL, NULL)
