// A library in C++, which throws and catches within itself, and has an `operator new` that can fail.
#include <erl_nif.h>

#include <stdexcept>
#include <string>
#include <vector>

static ERL_NIF_TERM attempt(ErlNifEnv* env, int, const ERL_NIF_TERM arguments[]) {
  unsigned long size = 0;
  enif_get_ulong(env, arguments[0], &size);
  try {
    std::vector<char> bytes(size);
    throw std::runtime_error("thrown with " + std::to_string(bytes.size()));
  } catch (const std::exception& error) {
    return enif_make_string(env, error.what(), ERL_NIF_LATIN1);
  }
}

static ErlNifFunc functions[] = {{"attempt", 1, attempt, 0}, {"dirty_attempt", 1, attempt, ERL_NIF_DIRTY_JOB_CPU_BOUND}};
ERL_NIF_INIT(throwing, functions, nullptr, nullptr, nullptr, nullptr)
