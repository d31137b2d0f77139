#include <erl_nif.h>
#include <string.h>

#define NIF(name) static ERL_NIF_TERM name(ErlNifEnv *env, int argc, const ERL_NIF_TERM argv[])

static ErlNifIOQueue *queue;

static int load(ErlNifEnv *env, void **data, ERL_NIF_TERM info) {
    return !(queue = enif_ioq_create(ERL_NIF_IOQ_NORMAL));
}

static size_t size_of(ErlNifEnv *env, ERL_NIF_TERM term) {
    unsigned long size = 0;
    enif_get_ulong(env, term, &size);
    return size;
}

/* enqueue(Binaries, Skip, Lifetime) takes at most 20, and gives the rest. */
NIF(enqueue) {
    ErlNifIOVec *vector = NULL;
    ERL_NIF_TERM rest;
    ErlNifEnv *owner = enif_is_identical(argv[2], enif_make_atom(env, "call")) ? env : NULL;
    if (!enif_inspect_iovec(owner, 20, argv[0], &rest, &vector)) return enif_make_badarg(env);
    int accepted = enif_ioq_enqv(queue, vector, size_of(env, argv[1]));
    if (!owner) enif_free_iovec(vector);
    return accepted ? rest : enif_make_atom(env, "refused");
}

NIF(enqueue_own) {
    ErlNifBinary binary;
    enif_alloc_binary(1, &binary);
    for (size_t size = 1; size <= 300; size++) {
        enif_realloc_binary(&binary, size);
        binary.data[size - 1] = size % 251;
    }
    return enif_make_int(env, enif_ioq_enq_binary(queue, &binary, 3));
}

NIF(dequeue) {
    size_t left;
    return enif_ioq_deq(queue, size_of(env, argv[0]), &left) ? enif_make_ulong(env, left) : enif_make_atom(env, "refused");
}

NIF(head) {
    ERL_NIF_TERM binary;
    return enif_ioq_peek_head(env, queue, NULL, &binary) ? binary : enif_make_atom(env, "empty");
}

NIF(contents) {
    int count;
    ERL_NIF_TERM binary;
    SysIOVec *pieces = enif_ioq_peek(queue, &count);
    unsigned char *bytes = enif_make_new_binary(env, enif_ioq_size(queue), &binary);
    for (int index = 0; index < count; bytes += pieces[index++].iov_len) {
        memcpy(bytes, pieces[index].iov_base, pieces[index].iov_len);
    }
    return binary;
}

NIF(print) {
    char text[200];
    int length = enif_snprintf(text, size_of(env, argv[0]), "%T|%5d|%-4s|%llx|%.2f|%c|%%", argv[1], -7, "ab", 1LL << 40, 2.5, 'z');
    return enif_make_tuple2(env, enif_make_int(env, length), enif_make_string(env, text, ERL_NIF_LATIN1));
}

NIF(convert) {
    ErlNifSInt64 time;
    enif_get_int64(env, argv[0], &time);
    return enif_make_list2(env, enif_make_int64(env, enif_convert_time_unit(time, ERL_NIF_USEC, ERL_NIF_SEC)),
                           enif_make_int64(env, enif_convert_time_unit(time, ERL_NIF_MSEC, ERL_NIF_NSEC)));
}

NIF(variable) {
    char value[6];
    size_t size = sizeof value;
    int status = enif_getenv("NIF_TEST_VARIABLE", value, &size);
    return enif_make_tuple2(env, enif_make_int(env, (status > 0) - (status < 0)), enif_make_ulong(env, status ? 0 : size));
}

static ErlNifFunc functions[] = {
    {"enqueue", 3, enqueue}, {"enqueue_own", 0, enqueue_own}, {"dequeue", 1, dequeue}, {"head", 0, head},
    {"contents", 0, contents}, {"print", 2, print}, {"convert", 1, convert}, {"variable", 0, variable},
};
ERL_NIF_INIT(queues_and_text, functions, load, NULL, NULL, NULL)
