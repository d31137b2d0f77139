#include <erl_nif.h>

/* The first field of a new block, as a library sees it that has forgotten to set it. */
static ERL_NIF_TERM forgotten_limit(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    unsigned size, limit;
    volatile unsigned *block;

    if (!enif_get_uint(env, argv[0], &size) || !(block = enif_alloc(size))) return enif_make_badarg(env);
    limit = *block;
    *block = 0;
    enif_free((void *)block);
    return enif_make_uint(env, limit);
}

static ErlNifFunc functions[] = {{"forgotten_limit", 1, forgotten_limit}};

ERL_NIF_INIT(fresh_memory, functions, NULL, NULL, NULL, NULL)
