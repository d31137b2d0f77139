#include <erl_nif.h>

static ERL_NIF_TERM call(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) { return enif_make_atom(env, "ok"); }

static ErlNifFunc functions[] = {{"call", 0, call, ERL_NIF_DIRTY_JOB_CPU_BOUND}};
ERL_NIF_INIT(dirty, functions, NULL, NULL, NULL, NULL)
