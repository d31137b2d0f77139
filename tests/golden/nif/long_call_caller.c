#include <erl_nif.h>
#include <stdatomic.h>
#include <unistd.h>

static ErlNifResourceType* type;
static atomic_int is_released, destroyed;

static void destroy(ErlNifEnv* env, void* object) {
    enif_free(enif_alloc_env());  // a mistake for enif_free_env(), which OTP forgives
    ++destroyed;
}

static int load(ErlNifEnv* env, void** data, ERL_NIF_TERM info) {
    type = enif_open_resource_type(env, NULL, "thing", destroy, ERL_NIF_RT_CREATE, NULL);
    return type == NULL;
}

static ERL_NIF_TERM make(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
    void* object = enif_alloc_resource(type, 1);
    ERL_NIF_TERM term = enif_make_resource(env, object);
    enif_release_resource(object);
    return term;
}

static ERL_NIF_TERM count_destroyed(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
    return enif_make_int(env, destroyed);
}

static ERL_NIF_TERM release(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
    is_released = 1;
    return enif_make_atom(env, "ok");
}

static ERL_NIF_TERM send_and_wait(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
    ErlNifPid receiver;
    if (!enif_get_local_pid(env, argv[0], &receiver)) return enif_make_badarg(env);
    is_released = 0;
    enif_send(env, &receiver, NULL, enif_make_atom(env, "started"));
    while (!is_released) usleep(1000);
    return enif_make_atom(env, "ok");
}

static ERL_NIF_TERM claim_slice(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
    for (int round = 0; round < 10; ++round) enif_consume_timeslice(env, 100);
    return enif_make_atom(env, "ok");
}

static ErlNifFunc functions[] = {
    {"make", 0, make},
    {"destroyed", 0, count_destroyed},
    {"release", 0, release},
    {"claim_slice", 0, claim_slice},
    {"send_and_wait", 1, send_and_wait, ERL_NIF_DIRTY_JOB_IO_BOUND},
};
ERL_NIF_INIT(long_call_caller, functions, load, NULL, NULL, NULL)
