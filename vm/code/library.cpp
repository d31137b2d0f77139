#include "vm/code/library.h"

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

void set_program(Program program) { the_program() = std::move(program); }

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
