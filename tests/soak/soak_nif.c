// The library of soak_nif.erl. A box holds bytes, and reports to the process that made it.
#include <erl_nif.h>
#include <stdatomic.h>
#include <string.h>

#define NIF(name) static ERL_NIF_TERM name(ErlNifEnv* env, int argc, const ERL_NIF_TERM argv[])

typedef struct {
  ErlNifPid maker;
  size_t size;
  unsigned char bytes[];
} Box;

static ErlNifResourceType* box_type;
static atomic_int live_boxes;

static Box* box_of(ErlNifEnv* env, ERL_NIF_TERM term) {
  void* box = NULL;
  enif_get_resource(env, term, box_type, &box);
  return box;
}

static ERL_NIF_TERM copy_of(ErlNifEnv* env, const Box* box) {
  ERL_NIF_TERM copy;
  memcpy(enif_make_new_binary(env, box->size, &copy), box->bytes, box->size);
  return copy;
}

static void destroy(ErlNifEnv* env, void* box) { --live_boxes; }

static void down(ErlNifEnv* env, void* box, ErlNifPid* pid, ErlNifMonitor* monitor) {
  ErlNifEnv* own = enif_alloc_env();
  ERL_NIF_TERM message = enif_make_tuple2(own, enif_make_atom(own, "down"), enif_make_pid(own, pid));
  enif_send(env, &((Box*)box)->maker, own, message);
  enif_free_env(own);
}

static int load(ErlNifEnv* env, void** data, ERL_NIF_TERM info) {
  ErlNifResourceTypeInit callbacks = {.dtor = destroy, .down = down};
  box_type = enif_open_resource_type_x(env, "box", &callbacks, ERL_NIF_RT_CREATE, NULL);
  return box_type == NULL;
}

NIF(new_box) {
  ErlNifBinary binary;
  if (!enif_inspect_binary(env, argv[0], &binary)) return enif_make_badarg(env);
  Box* box = enif_alloc_resource(box_type, sizeof(Box) + binary.size);
  ++live_boxes;
  enif_self(env, &box->maker);
  box->size = binary.size;
  memcpy(box->bytes, binary.data, binary.size);
  ERL_NIF_TERM term = enif_make_resource(env, box);
  enif_release_resource(box);
  return term;
}

NIF(view) {
  Box* box = box_of(env, argv[0]);
  return enif_make_resource_binary(env, box, box->bytes, box->size);
}

NIF(dirty_copy) { return copy_of(env, box_of(env, argv[0])); }

static void* send_copy(void* box) {
  ErlNifEnv* own = enif_alloc_env();
  enif_send(NULL, &((Box*)box)->maker, own, copy_of(own, box));
  enif_free_env(own);
  return NULL;
}

NIF(send_from_thread) {
  ErlNifTid thread;
  if (enif_thread_create("sender", &thread, send_copy, box_of(env, argv[0]), NULL)) return enif_make_badarg(env);
  return enif_make_int(env, enif_thread_join(thread, NULL));
}

NIF(watch) {
  ErlNifPid pid;
  if (!enif_get_local_pid(env, argv[1], &pid)) return enif_make_badarg(env);
  return enif_make_atom(env, enif_monitor_process(env, box_of(env, argv[0]), &pid, NULL) ? "false" : "true");
}

NIF(live) { return enif_make_int(env, live_boxes); }

static ErlNifFunc functions[] = {
    {"new", 1, new_box},
    {"view", 1, view},
    {"dirty_copy", 1, dirty_copy, ERL_NIF_DIRTY_JOB_CPU_BOUND},
    {"send_from_thread", 1, send_from_thread, ERL_NIF_DIRTY_JOB_IO_BOUND},
    {"watch", 2, watch},
    {"live", 0, live},
};
ERL_NIF_INIT(soak_nif, functions, load, NULL, NULL, NULL)
