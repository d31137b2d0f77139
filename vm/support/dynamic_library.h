// vm/support/dynamic_library.h: the system's loader of shared libraries.
//
// Threads: any.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clause {

// What erlang:load_nif/2 adds to a name.
extern const std::string_view kLibrarySuffix;

// False in a static executable.
bool can_open_libraries();

// With `everyone`, later libraries may use its symbols without naming it.
enum class SymbolsFor : uint8_t { opener, everyone };

// These two give null on failure, and library_problem() then says why.
void* open_library(const std::string& path, SymbolsFor symbols = SymbolsFor::opener);
void* find_in_library(void* library, const char* symbol);
std::string library_problem();

void close_library(void* library);

// The argument of a NIF library's nif_init(), which only Windows has a use for.
void* table_for_nif_libraries();

}  // namespace clause
