// tools/clause/pack/native_libraries.cpp: reads what each packed shared library needs.
#include "tools/clause/pack/native_libraries.h"

#include <cstdio>
#include <set>

#include "bytecode/shared_library.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

namespace {

// A program in priv is often of the same ELF type as a library, so the name decides.
bool has_library_name(const fs::path& path) {
  return path.extension() == ".so" || path.filename().string().find(".so.") != std::string::npos;
}

void report(const std::string& name, const bytecode::SharedLibrary& library, const std::set<std::string>& packed) {
  if (library.processor != bytecode::own_processor()) {
    return warn(name + " was built for " + library.processor + ", and will not load on " + bytecode::own_processor());
  }
  std::string needed;
  for (const std::string& other : library.needed) {
    if (!packed.contains(other)) needed += (needed.empty() ? "" : ", ") + other;
  }
  // Whatever a library links, the VM that loads it needs the C library.
  std::fprintf(stderr, "clause: %s needs these system libraries: %s\n", name.c_str(),
               needed.empty() ? "libc.so.6" : needed.c_str());
}

}  // namespace

bool report_native_libraries(std::span<const Package> packages) {
  std::map<std::string, bytecode::SharedLibrary> libraries;
  std::set<std::string> file_names;
  for (const Package& package : packages) {
    for (const auto& [path, file] : package.files) {
      auto library = has_library_name(path) ? bytecode::read_shared_library(file.contents) : std::nullopt;
      if (!library) continue;
      libraries.emplace(package.name + '/' + path, std::move(*library));
      file_names.insert(fs::path(path).filename());
    }
  }
  for (const auto& [name, library] : libraries) report(name, library, file_names);
  return !libraries.empty();
}

}  // namespace clause::pack
