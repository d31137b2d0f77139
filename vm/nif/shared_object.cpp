// vm/nif/shared_object.cpp: the system's loader opens a packed library from a copy, as vm/code/real_paths.h says.
//
// Threads: see the header.
#include "vm/nif/shared_object.h"

#include <set>

#include "bytecode/byte_stream.h"
#include "bytecode/shared_library.h"
#include "ports/mapped_file.h"
#include "vm/code/real_paths.h"
#include "vm/files/packed_tree.h"
#include "vm/support/dynamic_library.h"

namespace clause::nif {
namespace {

std::optional<bytecode::Bytes> packed_contents(const std::string& path) {
  const std::optional<std::string> inner = packed_path(path);
  std::string_view contents;
  if (!inner || read_packed_file(*inner, contents) != 0) return std::nullopt;
  return bytecode::Bytes(reinterpret_cast<const uint8_t*>(contents.data()), contents.size());
}

// The dynamic linker reports a library for another processor as a missing file.
std::string explain_failure(const std::string& path, const std::string& linkers_words) {
  try {
    const std::optional<bytecode::Bytes> packed = packed_contents(path);
    const auto library = packed ? bytecode::read_shared_library(*packed)
                                : bytecode::read_shared_library(ports::MappedFile(path).bytes());
    if (!library || library->processor == bytecode::own_processor()) return linkers_words;
    return "it was built for " + library->processor + ", and this VM runs on " + bytecode::own_processor();
  } catch (const std::runtime_error&) {
    return linkers_words;
  }
}

// A library in memory has no folder, so the packed libraries that it expects to find near it are opened first. The
// dynamic linker then knows them by name. They stay open.
void open_packed_dependencies(const std::string& path, std::set<std::string>& seen) {
  const std::optional<bytecode::Bytes> contents = packed_contents(path);
  const auto library = contents ? bytecode::read_shared_library(*contents) : std::nullopt;
  if (!library) return;
  const std::string folder = path.substr(0, path.rfind('/'));
  for (const std::string& name : library->needed) {
    for (const std::string& relative : library->folders_beside) {
      const std::string candidate = folder + relative + '/' + name;
      if (!packed_contents(candidate) || !seen.insert(name).second) continue;
      open_packed_dependencies(candidate, seen);
      open_library(real_path_of(candidate).value_or(candidate));
    }
  }
}

// OTP's VM is linked with these, so a library may use them without saying so. They take a millisecond to open.
void open_libraries_of_otp() {
  for (const char* name : {"libz.so.1", "libstdc++.so.6"}) open_library(name, SymbolsFor::everyone);
}

}  // namespace

void SharedObjectCloser::operator()(void* handle) const { close_library(handle); }

SharedObject open_shared_object(const std::string& path, std::string& problem) {
  if (!can_open_libraries()) {
    problem = "this is a static executable, which can load no library. Pack the program with its libraries in priv";
    return nullptr;
  }
  std::set<std::string> seen;
  open_packed_dependencies(path, seen);
  const std::string real_path = real_path_of(path).value_or(path);
  SharedObject object(open_library(real_path));
  if (object == nullptr) {
    open_libraries_of_otp();
    object.reset(open_library(real_path));
  }
  if (object != nullptr) return object;
  std::string words = library_problem();
  if (words.starts_with(real_path)) words.replace(0, real_path.size(), path);
  problem = explain_failure(path, words);
  return nullptr;
}

void* find_symbol(const SharedObject& object, const char* name) { return find_in_library(object.get(), name); }

}  // namespace clause::nif
