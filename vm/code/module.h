// vm/code/module.h: one version of a module, loaded, and the table of the current and old versions.
//
// Threads: any. A module's tables never change after its constructor; the registry has a lock, which no call takes
// once its export is resolved.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "bytecode/module_image.h"
#include "vm/code/callable.h"

namespace clause {

class Module {
public:
  // `storage` keeps the bytes alive, and is empty if they outlive the VM. Throws bytecode::FormatError.
  Module(bytecode::Bytes bytes, std::vector<uint8_t> storage);

  Term name() const { return atoms[0]; }
  const Function* find_exported(Term function_name, uint32_t arity) const;
  Term literal(uint32_t index) const;  // decoded at first use
  Term constant(const bytecode::Operand& operand) const;
  const Export& import(uint32_t index) const;

  std::vector<uint8_t> owned_bytes;
  bytecode::ModuleImage image;
  std::vector<Term> atoms;
  std::deque<Function> functions;
  std::deque<Lambda> lambdas;
  std::atomic<bool> superseded{false};  // no longer current; native code that inlined from it checks this
  mutable std::atomic<Term> record_definitions{Term::nil()};  // a literal, which records.cpp makes at first use
  std::atomic<bool> purged{false};                            // its funs are then bad

private:
  friend bool purge_module(Term name);
  std::unique_ptr<std::atomic<Term>[]> literals_;
};

// A module that no call can reach yet. Both throw bytecode::FormatError.
Module& prepare_module(std::vector<uint8_t> image);
Module* prepare_packed_module(Term name);  // from the VM's own library, else the program; null if neither has it

// Makes the module current, and the current version old. Gives false, and does nothing, if there are both already.
bool publish_module(Module& module);
// Makes the current version old. Gives false if there is none, or an old one already.
bool delete_module(Term name);
// Forgets the old version, which no process may still be running. Gives false if there is none.
bool purge_module(Term name);

Module* current_module(Term name);
Module* old_module(Term name);
std::vector<Module*> current_modules();

// The current version, loaded from the VM's library or the program if that needs no Erlang code to run; else null.
Module* load_directly(Term name);

// Points a function's callers at its native code. `fun_entry` is for the lambdas made from it.
void install_native_code(const Function& function, const void* entry, const void* fun_entry);

// Whether a packed module must wait for a service to start. Calls into such a module, like calls into one that has an
// on_load function or is not packed, go to error_handler:undefined_function/3 until it is published.
bool needs_service(Term module_name);

class Context;
// Whether a process that is not running, or is calling a builtin, has a frame in this module.
bool is_running_module(Context& context, const Module& module);

}  // namespace clause
