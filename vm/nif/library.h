// vm/nif/library.h: one load of a NIF library, by one version of a module.
//
// It is counted by that module until the purge, by each of its resource types that has callbacks, and by each dirty
// call under way. When the last count has gone, its unload callback is called and it is closed.
// Threads: any may count it. The public fields are written only while it is being loaded.
#pragma once

#include "vm/nif/api.h"
#include "vm/nif/shared_object.h"

namespace clause::nif {

class Library final : public Shared {
public:
  Library(Term module_name, SharedObject object, const ErlNifEntry& library_entry)
      : module(module_name), entry(library_entry), object_(std::move(object)) {}

  // Calls `load`, or `upgrade` if an earlier version of the module has a library. Gives what that returns.
  int initialise(ErlNifEnv& environment, Library* previous, Term information);
  bool is_loading() const { return is_loading_; }

  // Around each call of a NIF, for a library that has asked the VM's end to wait for those.
  void begin_call() {
    if (delays_halt) [[unlikely]] {
      count_call();
    }
  }
  void end_call() {
    if (delays_halt) [[unlikely]] {
      --calls_under_way_;
    }
  }

  const Term module;
  const ErlNifEntry& entry;  // one for an old version of the interface lacks the later fields
  void* private_data = nullptr;
  bool delays_halt = false;
  void (*on_halt)(void*) = nullptr;
  void (*on_unload_thread)(void*) = nullptr;

private:
  friend void halt_libraries();

  void count_call();
  void destroy() override;
  void unload();

  SharedObject object_;
  bool is_loading_ = false;
  bool is_loaded_ = false;
  std::atomic<size_t> calls_under_way_{0};
};

}  // namespace clause::nif
