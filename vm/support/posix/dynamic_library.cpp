// vm/support/posix/dynamic_library.cpp: dlopen(). OTP names a library NAME.so on macOS too.
#include "vm/support/dynamic_library.h"

#include <dlfcn.h>

namespace clause {

const std::string_view kLibrarySuffix = ".so";

void* open_library(const std::string& path, SymbolsFor symbols) {
  return dlopen(path.c_str(), RTLD_NOW | (symbols == SymbolsFor::everyone ? RTLD_GLOBAL : RTLD_LOCAL));
}

void* find_in_library(void* library, const char* symbol) { return dlsym(library, symbol); }

std::string library_problem() {
  const char* problem = dlerror();
  return problem != nullptr ? problem : "";
}

void close_library(void* library) { dlclose(library); }

void* table_for_nif_libraries() { return nullptr; }

// A static program has no table of symbols to look in.
bool can_open_libraries() { return dlsym(RTLD_DEFAULT, "malloc") != nullptr; }

}  // namespace clause
