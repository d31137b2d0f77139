#include <erl_nif.h>

/* Takes a 0 in each way that a term can reach a library, and gives those back in each way that one can leave it. */
static ERL_NIF_TERM pass(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    ERL_NIF_TERM zeros[6] = {0}, tail, map;
    const ERL_NIF_TERM *elements;
    int arity, usable = 0;

    zeros[0] = argv[0];
    zeros[1] = enif_make_int(env, 0);
    if (enif_get_tuple(env, argv[1], &arity, &elements)) zeros[2] = elements[1];
    enif_get_list_cell(env, argv[2], &zeros[3], &tail);
    enif_get_map_value(env, argv[3], zeros[1], &zeros[4]);
    zeros[5] = enif_make_copy(env, argv[0]);
    for (int index = 0; index < 6; index++) usable += zeros[index] != 0 && zeros[index] == zeros[0];

    enif_make_map_from_arrays(env, zeros, zeros, 1, &map);
    return enif_make_tuple5(env, enif_make_int(env, usable), enif_make_tuple_from_array(env, zeros, 6),
                            enif_make_list_from_array(env, zeros, 6), map, zeros[0]);
}

static ERL_NIF_TERM pass_later(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[]) {
    return enif_schedule_nif(env, "pass", ERL_NIF_DIRTY_JOB_CPU_BOUND, pass, argc, argv);
}

static ErlNifFunc functions[] = {{"pass", 4, pass}, {"pass_later", 4, pass_later}};

ERL_NIF_INIT(zero, functions, NULL, NULL, NULL, NULL)
