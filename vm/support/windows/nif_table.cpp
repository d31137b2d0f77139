// vm/support/windows/nif_table.cpp: a library on Windows does not link to the VM, but is handed its functions.
#include <erl_nif.h>

#include <array>

#include "vm/support/dynamic_library.h"

namespace clause {

void* table_for_nif_libraries() {
  // A library copies as many entries as its own OTP has, before its version can be checked.
  static struct {
    TWinDynNifCallbacks known;
    std::array<void*, 256> newer;
  } table = [] {
    decltype(table) filled{};
#define ERL_NIF_API_FUNC_DECL(result, name, parameters) filled.known.name = name
#include <erl_nif_api_funcs.h>
#undef ERL_NIF_API_FUNC_DECL
    return filled;
  }();
  return &table;
}

}  // namespace clause
