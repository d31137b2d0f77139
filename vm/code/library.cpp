// vm/code/library.cpp: the program's archives, and the VM's own library.
#include "vm/code/library.h"

#include <sys/stat.h>

#include <cstdio>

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
  if (struct stat status{}; stat(program.path.c_str(), &status) == 0) {
    program.device = status.st_dev;
    program.inode = status.st_ino;
    program.modified = status.st_mtime;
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
