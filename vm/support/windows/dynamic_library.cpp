// vm/support/windows/dynamic_library.cpp: LoadLibrary.
#include "vm/support/dynamic_library.h"

#include <system_error>

#include "ports/windows/calls.h"

namespace clause {
namespace {

thread_local DWORD last_failure = 0;

template <class Result>
void* noted(Result result) {
  last_failure = GetLastError();
  return reinterpret_cast<void*>(result);
}

}  // namespace

const std::string_view kLibrarySuffix = ".dll";

bool can_open_libraries() { return true; }

// Those that it needs are sought beside it first. A library always names where each of its symbols comes from.
void* open_library(const std::string& path, SymbolsFor /*symbols*/) {
  if (path.find_first_of("/\\") == std::string::npos) return noted(LoadLibraryW(ports::windows::wide(path).c_str()));
  return noted(LoadLibraryExW(ports::windows::native_path(path).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH));
}

void* find_in_library(void* library, const char* symbol) {
  return noted(GetProcAddress(static_cast<HMODULE>(library), symbol));
}

std::string library_problem() { return std::system_category().message(static_cast<int>(last_failure)); }

void close_library(void* library) { FreeLibrary(static_cast<HMODULE>(library)); }

}  // namespace clause
