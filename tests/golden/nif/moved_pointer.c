#include <erl_nif.h>

static ERL_NIF_TERM counting(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    ErlNifBinary output;
    unsigned size;

    if (!enif_get_uint(env, argv[0], &size) || !enif_alloc_binary(size, &output)) return enif_make_badarg(env);
    for (unsigned index = 0; index < size; index++) *output.data++ = (unsigned char)index;
    return enif_make_binary(env, &output);
}

static ErlNifFunc functions[] = {{"counting", 1, counting}};

ERL_NIF_INIT(moved_pointer, functions, NULL, NULL, NULL, NULL)
