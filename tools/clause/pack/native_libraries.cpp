// tools/clause/pack/native_libraries.cpp: reads what each packed shared library was built for, and what it needs.
#include "tools/clause/pack/native_libraries.h"

#include <algorithm>
#include <cstdio>
#include <set>

#include "bytecode/shared_library.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

namespace {

using bytecode::SharedLibrary;
using Libraries = std::map<std::string, SharedLibrary>;

// A program in priv is often of the same ELF type as a library, so the name decides.
bool has_library_name(const fs::path& path) {
  const fs::path suffix = path.extension();
  return suffix == ".so" || suffix == ".dll" || suffix == ".dylib" ||
         path.filename().string().find(".so.") != std::string::npos;
}

Libraries libraries_in(const Package& package) {
  Libraries libraries;
  for (const auto& [path, file] : package.files) {
    auto library = has_library_name(path) ? bytecode::read_shared_library(file.contents) : std::nullopt;
    if (library) libraries.emplace(package.name + '/' + path, std::move(*library));
  }
  return libraries;
}

bool is_for(const Target& target, const SharedLibrary& library) {
  return library.system == target.system && library.processor == target.processor;
}

std::string mismatch(const std::string& name, const SharedLibrary& library, const Target& target) {
  return name + " was built for " + library.system + " on " + library.processor + ", and will not load on " +
         std::string(target.name);
}

void report_needs(const std::string& name, const SharedLibrary& library, const std::set<std::string>& packed) {
  std::string needed;
  for (const std::string& other : library.needed) {
    if (!packed.contains(other)) needed += (needed.empty() ? "" : ", ") + other;
  }
  // Whatever a library links, the VM that loads it needs the C library.
  std::fprintf(stderr, "clause: %s needs these system libraries: %s\n", name.c_str(),
               needed.empty() ? "libc.so.6" : needed.c_str());
}

}  // namespace

bool report_native_libraries(std::span<const Package> packages, const Target& target) {
  Libraries libraries;
  for (const Package& package : packages) libraries.merge(libraries_in(package));
  std::set<std::string> file_names;
  for (const auto& [name, library] : libraries) file_names.insert(fs::path(name).filename());
  for (const auto& [name, library] : libraries) {
    if (!is_for(target, library)) {
      warn(mismatch(name, library, target));
    } else if (library.system == "Linux") {
      report_needs(name, library, file_names);
    }
  }
  return !libraries.empty();
}

void refuse_foreign_libraries(std::span<const Package> packages, const Target& target) {
  for (const Package& package : packages) {
    const Libraries libraries = libraries_in(package);
    if (libraries.empty() ||
        std::ranges::any_of(libraries, [&](const auto& entry) { return is_for(target, entry.second); }))
      continue;
    const auto& [name, library] = *libraries.begin();
    throw std::runtime_error(mismatch(name, library, target) +
                             "; build it for that target with `CC=\"$(tools/cross --compiler " +
                             std::string(target.name) + ")\" make`, or leave it out with --exclude");
  }
}

}  // namespace clause::pack
