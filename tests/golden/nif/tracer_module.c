/* A tracer whose state is {Collector, Unwanted}. It passes on each event but those with the unwanted tag. */
#include <erl_nif.h>

static ERL_NIF_TERM part_of(ErlNifEnv* env, ERL_NIF_TERM state, int index) {
  const ERL_NIF_TERM* parts;
  int count;
  enif_get_tuple(env, state, &count, &parts);
  return parts[index];
}

static ERL_NIF_TERM enabled(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
  ErlNifPid collector;
  enif_get_local_pid(env, part_of(env, argv[1], 0), &collector);
  if (!enif_is_process_alive(env, &collector)) return enif_make_atom(env, "remove");
  return enif_make_atom(env, enif_is_identical(argv[0], part_of(env, argv[1], 1)) ? "discard" : "trace");
}

static ERL_NIF_TERM pass_on(ErlNifEnv* env, const char* callback, const ERL_NIF_TERM argv[]) {
  ErlNifPid collector;
  enif_get_local_pid(env, part_of(env, argv[1], 0), &collector);
  enif_send(env, &collector, NULL, enif_make_tuple4(env, enif_make_atom(env, callback), argv[0], argv[3], argv[4]));
  return enif_make_atom(env, "ok");
}

static ERL_NIF_TERM trace(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) { return pass_on(env, "trace", argv); }

static ERL_NIF_TERM trace_call(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[]) {
  return pass_on(env, "trace_call", argv);
}

static ErlNifFunc functions[] = {{"enabled", 3, enabled}, {"trace", 5, trace}, {"trace_call", 5, trace_call}};
ERL_NIF_INIT(tracer_module, functions, NULL, NULL, NULL, NULL)
