// vm/code/library.cpp: the program's archives, and the VM's own library.
#include "vm/code/library.h"

#include <algorithm>
#include <cstdio>

#include "ports/file_system.h"
#include "stdlib/embedded.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

// Never destroyed, since schedulers are still running when the VM exits.
Program& the_program() {
  static auto* const program = new Program;
  return *program;
}

}  // namespace

void respell_packed_path(std::string& path) {
  if (!ports::kHasDrives) return;
  std::string plain = path.substr(path.size() > 1 && path[1] == ':' ? 2 : 0);
  std::ranges::replace(plain, '\\', '/');
  if (plain.starts_with(kPackedRoot)) path = std::move(plain);
}

std::vector<const bytecode::Archive*> Program::archives() const {
  if (script == nullptr) return {archive};
  return {script, archive};
}

const bytecode::Archive& Program::home_of(std::string_view module) const {
  return script != nullptr && script->has_module(module) ? *script : *archive;
}

std::string_view Program::property(std::string_view name) const {
  const std::string_view own = script != nullptr ? script->property(name) : std::string_view();
  return own.empty() ? archive->property(name) : own;
}

void set_program(Program program) {
  if (ports::FileInfo info; ports::read_status(program.path, ports::Links::follow, info) == 0) {
    program.device = info.device;
    program.inode = info.inode;
    program.modified = info.modified;
  }
  the_program() = std::move(program);
}

const Program& program() { return the_program(); }

const bytecode::Archive& own_library() {
  static const bytecode::Archive library(embedded_library());
  return library;
}

void halt_on_damage(const bytecode::FormatError& error) {
  static std::string message;
  message = "clause-vm: " + program().path + ": " + error.what() + "\n";
  add_halt_hook(HaltStage::last, [] { std::fputs(message.c_str(), stderr); });
  halt_system(1);
}

}  // namespace clause
