#include <erl_nif.h>

static ERL_NIF_TERM twice(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
    long number;
    return enif_get_long(env, argv[0], &number) ? enif_make_long(env, 2 * number) : enif_make_badarg(env);
}

static ERL_NIF_TERM later(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
    return enif_schedule_nif(env, "twice", 0, twice, argc, argv);
}

static ErlNifFunc functions[] = {{"plain", 1, twice}, {"dirty", 1, twice, ERL_NIF_DIRTY_JOB_CPU_BOUND}, {"later", 1, later}};
ERL_NIF_INIT(traced_calls, functions, NULL, NULL, NULL, NULL)
