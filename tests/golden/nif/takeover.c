#include <erl_nif.h>

#define NIF(name) static ERL_NIF_TERM name(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[])

static ErlNifResourceType *type;
static ErlNifPid observer;

static void report(ErlNifEnv *env, const char *event) {
    ErlNifEnv *own = enif_alloc_env();
    enif_send(env, &observer, own, enif_make_tuple2(own, enif_make_atom(own, event), enif_make_int(own, VERSION)));
    enif_free_env(own);
}

static void destroy(ErlNifEnv *env, void *object) { report(env, "destroyed"); }

static void answer(ErlNifEnv *env, void *object, void *data) { *(int *)data = *(int *)object + VERSION; }

/* The information is {Observer, Status}. */
static int load(ErlNifEnv *env, void **data, ERL_NIF_TERM info) {
    const ERL_NIF_TERM *parts;
    int arity, status;
    ErlNifResourceTypeInit callbacks = {.dtor = destroy, .members = 4, .dyncall = answer};
    ErlNifResourceFlags tried;
    enif_get_tuple(env, info, &arity, &parts);
    enif_get_local_pid(env, parts[0], &observer);
    enif_get_int(env, parts[1], &status);
    type = enif_init_resource_type(env, "box", &callbacks, ERL_NIF_RT_CREATE | ERL_NIF_RT_TAKEOVER, &tried);
    report(env, tried == ERL_NIF_RT_CREATE ? "created" : "taken_over");
    return status;
}

static int upgrade(ErlNifEnv *env, void **data, void **old, ERL_NIF_TERM info) { return load(env, data, info); }

static void unload(ErlNifEnv *env, void *data) { report(env, "unloaded"); }

NIF(new_box) {
    int *box = enif_alloc_resource(type, sizeof *box);
    *box = 100;
    ERL_NIF_TERM term = enif_make_resource(env, box);
    enif_release_resource(box);
    return term;
}

NIF(ask) {
    int result;
    int failed = enif_dynamic_resource_call(env, enif_make_atom(env, "plugin"), argv[0], argv[1], &result);
    return failed ? enif_make_atom(env, "refused") : enif_make_int(env, result);
}

static ErlNifFunc functions[] = {{"new", 0, new_box}, {"ask", 2, ask}};
ERL_NIF_INIT(plugin, functions, load, NULL, upgrade, unload)
