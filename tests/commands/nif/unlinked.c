/* Calls zlib, but is built without -lz. */
#include <erl_nif.h>
#include <zlib.h>

static ERL_NIF_TERM checksum(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    return enif_make_ulong(env, adler32(1, (const Bytef *)"a", 1));
}

static ErlNifFunc functions[] = {{"checksum", 0, checksum}};

ERL_NIF_INIT(unlinked, functions, NULL, NULL, NULL, NULL)
