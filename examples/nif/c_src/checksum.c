/* Fletcher's 16-bit checksum, as a NIF. */
#include <erl_nif.h>

static ERL_NIF_TERM fletcher(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    ErlNifBinary bytes;
    unsigned low = 0, high = 0;
    if (!enif_inspect_binary(env, argv[0], &bytes)) return enif_make_badarg(env);
    for (size_t index = 0; index < bytes.size; index++) {
        low = (low + bytes.data[index]) % 255;
        high = (high + low) % 255;
    }
    return enif_make_uint(env, high << 8 | low);
}

static ErlNifFunc functions[] = {{"fletcher", 1, fletcher, 0}};
ERL_NIF_INIT(checksum, functions, NULL, NULL, NULL, NULL)
