#include <erl_nif.h>

static ERL_NIF_TERM negate(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    long number;
    return enif_get_long(env, argv[0], &number) ? enif_make_long(env, -number) : enif_make_badarg(env);
}

/* Ends in another way for each remainder. */
static ERL_NIF_TERM varied(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    long number;

    if (!enif_get_long(env, argv[0], &number)) return enif_make_badarg(env);
    switch (number % 50) {
        case 3: return enif_make_int(env, 0);
        case 11: return enif_raise_exception(env, argv[1]);
        case 17: enif_make_badarg(env); return argv[0];
        case 23: return enif_schedule_nif(env, "negate", 0, negate, 1, argv);
        case 29: return enif_schedule_nif(env, "negate", ERL_NIF_DIRTY_JOB_CPU_BOUND, negate, 1, argv);
        case 37: return enif_make_tuple2(env, argv[1], enif_make_string(env, "on the heap", ERL_NIF_LATIN1));
        default: return argv[1] != 0 ? argv[1] : enif_make_atom(env, "no_term");
    }
}

static ErlNifFunc functions[] = {{"varied", 2, varied}};

ERL_NIF_INIT(hot_calls, functions, NULL, NULL, NULL, NULL)
