// vm/nif/library.cpp: a library's callbacks for its load, its unload and the VM's end.
//
// Threads: see the header.
#include "vm/nif/library.h"

#include <mutex>
#include <thread>
#include <vector>

#include "vm/nif/deferred.h"
#include "vm/nif/halting.h"
#include "vm/scheduler/scheduler.h"

namespace clause::nif {
namespace {

// Never destroyed: other threads may still be running when the program exits.
struct Loaded {
  std::mutex mutex;
  std::vector<Library*> libraries;
};
Loaded& loaded() {
  static auto* const all = new Loaded;
  return *all;
}

constinit std::atomic<bool> is_halting{false};

}  // namespace

int Library::initialise(ErlNifEnv& environment, Library* previous, Term information) {
  int status = 0;
  is_loading_ = true;
  {
    const ForeignCall call(environment);
    if (previous != nullptr) {
      void* previous_data = previous->private_data;
      status = entry.upgrade(&environment, &private_data, &previous_data, word_of(information));
      if (status == 0 && previous_data != previous->private_data) previous->private_data = previous_data;
    } else if (entry.load != nullptr) {
      status = entry.load(&environment, &private_data, word_of(information));
    }
  }
  is_loading_ = false;
  is_loaded_ = status == 0;
  const std::lock_guard lock(loaded().mutex);
  if (is_loaded_) loaded().libraries.push_back(this);
  return status;
}

// Either the halt sees this count, or this sees the halt.
void Library::count_call() {
  ++calls_under_way_;
  if (!is_halting) return;
  --calls_under_way_;
  sleep_for_ever();
}

void Library::destroy() {
  if (!is_loaded_) {
    delete this;
    return;
  }
  const std::shared_ptr<Library> last_use(this, [](Library* unused) { defer([unused] { unused->unload(); }); });
  if (on_unload_thread != nullptr)
    run_on_each_scheduler([last_use] { last_use->on_unload_thread(last_use->private_data); });
}

void Library::unload() {
  {
    const std::lock_guard lock(loaded().mutex);
    std::erase(loaded().libraries, this);
  }
  if (entry.unload != nullptr)
    call_back(this, [this](ErlNifEnv* environment) { entry.unload(environment, private_data); });
  delete this;
}

void halt_libraries() {
  is_halting = true;
  const std::lock_guard lock(loaded().mutex);
  for (const Library* library : loaded().libraries) {
    if (library->on_halt != nullptr) library->on_halt(library->private_data);
  }
  for (const Library* library : loaded().libraries) {
    while (library->calls_under_way_ != 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

extern "C" {

void* enif_priv_data(ErlNifEnv* env) { return env->library->private_data; }

int enif_set_option(ErlNifEnv* env, ErlNifOption option, ...) {
  if (env == nullptr || env->library == nullptr || !env->library->is_loading()) return EINVAL;
  Library& library = *env->library;
  if (option == ERL_NIF_OPT_DELAY_HALT) return std::exchange(library.delays_halt, true) ? EEXIST : 0;
  if (option != ERL_NIF_OPT_ON_HALT && option != ERL_NIF_OPT_ON_UNLOAD_THREAD) return EINVAL;
  auto& callback = option == ERL_NIF_OPT_ON_HALT ? library.on_halt : library.on_unload_thread;
  if (callback != nullptr) return EEXIST;
  va_list arguments;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wvarargs"  // erl_nif.h has an enum before the dots
  va_start(arguments, option);
#pragma GCC diagnostic pop
  callback = va_arg(arguments, void (*)(void*));
  va_end(arguments);
  return callback != nullptr ? 0 : EINVAL;
}

}  // extern "C"

}  // namespace clause::nif
