/* The library of the benchmarks in this folder. MODULE is the one that loads it. */
#include <erl_nif.h>

static ERL_NIF_TERM add(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    long left, right;
    if (!enif_get_long(env, argv[0], &left) || !enif_get_long(env, argv[1], &right)) return enif_make_badarg(env);
    return enif_make_long(env, left + right);
}

static ErlNifFunc functions[] = {{"add", 2, add, FLAGS}};

#define INIT(module) ERL_NIF_INIT(module, functions, NULL, NULL, NULL, NULL)
INIT(MODULE)
