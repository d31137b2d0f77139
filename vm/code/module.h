// vm/code/module.h: one version of a module, loaded, and the table of the current and old versions.
//
// Threads: any. A module's tables never change after its constructor; the registry has a lock, which no call takes
// once its export is resolved. A pointer that the registry gives is valid until the scheduler's next safe point.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "bytecode/module_image.h"
#include "vm/code/routine.h"
#include "vm/memory/parcel.h"
#include "vm/term/callable.h"

namespace clause {

// The part of a module that other modules' native code shares, if it inlined from it, and that can outlive it.
struct ModuleStatus {
  std::atomic<bool> superseded{false};  // no longer current: inlined code checks this first
  std::atomic<bool> in_use{false};      // the latest search found a stack that refers to it
};

// A NIF library that a module has loaded. vm/nif implements it.
class NativeBinding {
public:
  virtual ~NativeBinding() = default;
  // For the module's purge. Calls back, on a scheduler, once the library is unloaded or only its resources keep it.
  virtual void unbind(std::function<void()> done) = 0;

  std::vector<const Function*> functions;                  // that it has replaced
  std::vector<std::unique_ptr<Routine>> earlier_routines;  // of those: frames may still refer to them
};

class Module {
public:
  // `storage` keeps the bytes alive, and is empty if they outlive the VM. Throws bytecode::FormatError.
  Module(bytecode::Bytes bytes, std::vector<uint8_t> storage);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  Term name() const { return atoms[0]; }
  const Function* find_exported(Term function_name, uint32_t arity) const;
  Term literal(uint32_t index) const;  // decoded at first use
  Term constant(const bytecode::Operand& operand) const;
  const Export& import(uint32_t index) const;

  // Makes a literal that goes with this module. Whoever frees the module takes them all, to retire them.
  Term add_literal(Term term) const;
  std::vector<Term> take_literals() { return std::move(added_literals_); }

  // Its funs work from the one call to the other. Once bound, only free_when_unused() may free the module.
  void bind_lambdas();
  void unbind_lambdas();

  std::vector<uint8_t> owned_bytes;
  std::string file;  // its .beam, if load_directly() took it from a disk
  bytecode::ModuleImage image;
  std::vector<Term> atoms;
  std::deque<Function> functions;
  std::vector<Lambda*> lambdas;
  const std::shared_ptr<ModuleStatus> status = std::make_shared<ModuleStatus>();
  mutable std::atomic<Term> record_definitions{Term::nil()};  // a literal, which records.cpp makes at first use
  // If its code counts (coverage.h): the counters, and the literal that stands for them.
  Parcel coverage_counters{Term::nil()};
  std::optional<uint32_t> coverage_literal;
  // It calls erlang:load_nif/2, and has no library yet. Any of its functions may be replaced, so native code neither
  // inlines them nor calls them directly.
  std::atomic<bool> awaits_library{false};
  std::unique_ptr<NativeBinding> native_binding;  // set once, before `awaits_library` is cleared

private:
  std::unique_ptr<std::atomic<Term>[]> literals_;
  mutable std::mutex added_literals_mutex_;
  mutable std::vector<Term> added_literals_;
};

// A .beam that came from a file is likely to be loaded again, and so goes through the cache of lowered modules.
enum class BeamOrigin : bool { binary, file };

// A module that no call can reach yet. Both throw bytecode::FormatError.
std::unique_ptr<Module> prepare_beam(bytecode::Bytes beam, BeamOrigin origin);
// From the VM's own library, else from the program; null if neither has it.
std::unique_ptr<Module> prepare_packed_module(Term name);
// What a call would load, by the code path. Null if there is nothing, or a file that is not sound.
std::unique_ptr<Module> prepare_on_call(Term name);

// Makes the module current, and the current version old. Gives false, and does nothing, if there are both already;
// otherwise it takes the module.
bool publish_module(std::unique_ptr<Module>& module);
// The same for all of these or none. No process sees some of them new and others old.
bool publish_modules(std::span<std::unique_ptr<Module>* const> modules);
// Makes the current version old, if there is one. Gives false if there is an old one already, or there never was any.
bool delete_module(Term name);
// Takes the old version out of the registry, for free_when_unused(). Null if there is none.
std::unique_ptr<Module> purge_module(Term name);
// Unbinds the lambdas of a module that is not in the registry, so that no compiler points them at its code again.
void withdraw_funs(Module& module);

Module* current_module(Term name);
Module* old_module(Term name);
std::vector<Module*> current_modules();

// The current version, loaded by the code path if that needs no Erlang code to run; else null.
Module* load_directly(Term name);

// Points a function's callers at its native code. `fun_entry` is for the lambdas made from it. Does nothing if the
// routine has been replaced meanwhile.
void install_native_code(const Routine& compiled, const void* entry, const void* fun_entry);

// Has the loop called for that lambda, unless its code is no longer `body`.
void install_fun_loop(const Lambda& lambda, const Function& body, const FunLoop& loop);

// Gives the functions of these routines their new code, for every later call.
void bind_native_library(Module& module, std::unique_ptr<NativeBinding> binding,
                         std::vector<std::unique_ptr<Routine>> routines);

// Whether a module must wait for a service to start. Calls into such a module, like calls into one that has an
// on_load function or is not found, go to error_handler:undefined_function/3 until it is published.
bool needs_service(Term module_name);

}  // namespace clause
