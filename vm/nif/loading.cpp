// vm/nif/loading.cpp: erlang:load_nif/2, which binds a library's functions to those of the module that calls it.
//
// Threads: any scheduler. One lock puts loads, and the unbinding after a purge, in order.
#include <charconv>
#include <deque>
#include <mutex>

#include "ports/child.h"
#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/bitstrings.h"
#include "vm/data/deep_strings.h"
#include "vm/data/lists.h"
#include "vm/execution/frames.h"
#include "vm/nif/calls.h"
#include "vm/nif/crash_report.h"
#include "vm/nif/deferred.h"
#include "vm/nif/library.h"
#include "vm/nif/resource_types.h"
#include "vm/nif/tracer_modules.h"
#include "vm/process/process.h"
#include "vm/scheduler/epochs.h"
#include "vm/support/dynamic_library.h"

namespace clause::nif {
namespace {

// The versions of the interface in which these appeared.
constexpr int kVersionWithVariant = 1, kVersionWithFlags = 7, kVersionWithLeastErts = 14;
constexpr int kWithdrawnVersion = 5;

constinit std::mutex loading;

// The modules that have ever loaded a library. Guarded by `loading`.
std::vector<Term>& tainted_modules() {
  static auto* const modules = new std::vector<Term>;
  return *modules;
}

struct Failure {
  Term reason;
  std::string text;
};

Failure bad_library(std::string text) { return {"bad_lib"_atom, std::move(text)}; }

// Takes over the module's count on the library.
void let_go(Library* library) {
  if (library == nullptr) return;
  {
    const std::lock_guard lock(loading);
    withdraw_resource_types(*library);
  }
  library->release();
}

class Binding final : public NativeBinding {
public:
  explicit Binding(Library* bound) : library(bound) {}
  ~Binding() override { let_go(library.exchange(nullptr)); }

  // A call may be under way on another scheduler until that passes a safe point.
  void unbind(std::function<void()> done) override {
    as_tracer.reset();
    retire([bound = library.exchange(nullptr), done = std::move(done)] {
      let_go(bound);
      defer(done);  // after the unload callback, if that is due now
    });
  }

  std::atomic<Library*> library;
  std::deque<Nif> nifs;
  std::shared_ptr<void> as_tracer;
};

Library* library_of(const Module* module) {
  if (module == nullptr || module->native_binding == nullptr) return nullptr;
  return static_cast<const Binding&>(*module->native_binding).library;
}

Module* calling_module(Process& process) {
  Frame frame(process.stack.pointer);
  while (!frame.is_native() && !frame.is_interpreted() && !frame.is_bottom() &&
         frame.pending().target == trace::return_frame_target) {
    frame = frame.caller();
  }
  if (frame.is_native()) return &frame.site().origin->function->module;
  return frame.is_interpreted() ? &frame.interpreted().routine->function->module : nullptr;
}

void check_entry(const ErlNifEntry& entry, const Module& module) {
  const std::string version = std::to_string(entry.major) + '.' + std::to_string(entry.minor);
  const std::string own_version = std::to_string(kMajorVersion) + '.' + std::to_string(kMinorVersion);
  if (entry.major > kMajorVersion || (entry.major == kMajorVersion && entry.minor > kMinorVersion)) {
    throw bad_library("The library needs version " + version + " of the NIF interface, and this VM has " + own_version);
  }
  if (entry.major < kMajorVersion || entry.minor == kWithdrawnVersion) {
    throw bad_library("The library was built for version " + version + " of the NIF interface. Compile it again");
  }
  if (entry.minor >= kVersionWithLeastErts && std::string_view(entry.min_erts).starts_with("erts-")) {
    const std::string_view wanted = std::string_view(entry.min_erts).substr(std::size("erts-") - 1);
    int major = 0;
    std::from_chars(wanted.begin(), wanted.end(), major);
    if (major > kErtsMajorVersion) throw bad_library("The library needs " + std::string(entry.min_erts) + " or later");
  }
  if (entry.minor >= kVersionWithVariant && std::string_view(entry.vm_variant) != ERL_NIF_VM_VARIANT) {
    throw bad_library("The library was built for the VM variant " + std::string(entry.vm_variant));
  }
  if (const Term name = find_atom(atom_text_of_latin1(entry.name)); !name.same_word(module.name())) {
    throw bad_library("Library module name '" + std::string(entry.name) + "' does not match calling module '" +
                      std::string(atom_text(module.name())) + "'");
  }
}

ErlNifFunc function_row(const ErlNifEntry& entry, size_t index) {
  if (entry.minor >= kVersionWithFlags) return entry.funcs[index];
  constexpr size_t kOldRowBytes = offsetof(ErlNifFunc, flags);
  ErlNifFunc row{};
  std::memcpy(&row, reinterpret_cast<const char*>(entry.funcs) + index * kOldRowBytes, kOldRowBytes);
  return row;
}

void find_functions(const ErlNifEntry& entry, const Module& module, Binding& binding) {
  const auto& heads = module.image.functions;
  const bool declares_nifs = std::ranges::any_of(heads, &bytecode::FunctionHead::is_declared_nif);
  for (size_t index = 0; index < static_cast<size_t>(entry.num_of_funcs); ++index) {
    const ErlNifFunc row = function_row(entry, index);
    const Term name = find_atom(atom_text_of_latin1(row.name));
    const std::string text = std::string(entry.name) + ':' + row.name + '/' + std::to_string(row.arity);
    const auto function = std::ranges::find_if(module.functions, [&](const Function& candidate) {
      return candidate.name.same_word(name) && candidate.arity == row.arity;
    });
    if (function == module.functions.end()) throw bad_library("Function not found " + text);
    if (declares_nifs && !heads[function->index].is_declared_nif()) {
      throw bad_library("Function not declared as nif " + text);
    }
    if (!is_valid_flags(static_cast<int>(row.flags))) throw bad_library("Illegal flags for NIF " + text);
    if (std::ranges::any_of(binding.nifs, [&](const Nif& earlier) { return &earlier.function == &*function; })) {
      throw bad_library("Duplicate NIF entry for " + text);
    }
    binding.nifs.push_back({*function, row.fptr, static_cast<int>(row.flags), binding.library});
  }
}

// A module whose on_load function is running is neither current nor old yet.
Library* previous_library(const Module& module) {
  const Module* current = current_module(module.name());
  return library_of(current != nullptr && current != &module ? current : old_module(module.name()));
}

void initialise(Process& process, Library& library, Library* previous, Term information) {
  if (previous != nullptr && library.entry.upgrade == nullptr) {
    throw Failure{"upgrade"_atom, "Upgrade not supported by this NIF library."};
  }
  ErlNifEnv environment{process.heap, &library, process.id, &process};
  const int status = library.initialise(environment, previous, information);
  settle_resource_types(library, /*load_succeeded=*/status == 0);
  if (status == 0) return;
  const std::string callback = previous != nullptr ? "upgrade" : "load";
  throw Failure{intern(callback), "Library " + callback + "-call unsuccessful (" + std::to_string(status) + ")."};
}

void load(Process& process, Module* module, const std::string& path, Term information) {
  if (module != nullptr && module->native_binding != nullptr) {
    throw Failure{"reload"_atom, "NIF library already loaded (reload disallowed since OTP 20)."};
  }
  if (module == nullptr || !module->awaits_library) {
    throw bad_library("erlang:load_nif/2 must be called directly, by the module whose functions it replaces");
  }
  if (module->status->superseded) {
    throw Failure{"old_code"_atom,
                  "Calling load_nif from old module '" + std::string(atom_text(module->name())) + "' not allowed"};
  }
  start_reporting_crashes();
  ports::Child::leave_others_unreaped();
  std::string problem;
  const std::string file = path + std::string(kLibrarySuffix);
  SharedObject object = open_shared_object(file, problem);
  if (object == nullptr)
    throw Failure{"load_failed"_atom, "Failed to load NIF library " + path + ": '" + problem + "'"};
  const auto entry_of = reinterpret_cast<const ErlNifEntry* (*)(void*)>(find_symbol(object, "nif_init"));
  const ErlNifEntry* entry = entry_of != nullptr ? entry_of(table_for_nif_libraries()) : nullptr;
  if (entry == nullptr) throw bad_library("Failed to find library init function: " + file + " has no nif_init");
  if (std::ranges::none_of(tainted_modules(), [&](Term name) { return name.same_word(module->name()); })) {
    tainted_modules().push_back(module->name());
  }
  check_entry(*entry, *module);
  auto binding = std::make_unique<Binding>(nullptr);
  find_functions(*entry, *module, *binding);

  std::unique_ptr<Library, void (*)(Library*)> library(new Library(module->name(), std::move(object), *entry),
                                                       [](Library* unused) { unused->release(); });
  initialise(process, *library, previous_library(*module), information);
  binding->as_tracer = offer_as_tracer(*module, *library, binding->nifs);
  binding->library = library.release();
  std::vector<std::unique_ptr<Routine>> routines;
  for (const Nif& nif : binding->nifs) {
    const Export& builtin = builtin_for(nif);
    routines.push_back(std::make_unique<Routine>(nif.function, builtin, Term::from_pointer(&nif)));
  }
  bind_native_library(*module, std::move(binding), std::move(routines));
}

Result load_nif(Process& process, Term name, Term information) {
  if (!is_binary(name) && !name.is_list()) return badarg();
  const std::optional<std::string> path =
      is_binary(name) ? std::string(Binary(name).text()) : deep_string_to_utf8(name, AtomsInString::spelled_out);
  if (!path || path->find('\0') != std::string::npos) return badarg();
  try {
    const std::lock_guard lock(loading);
    load(process, calling_module(process), *path, information);
    return "ok"_atom;
  } catch (const Failure& failure) {
    Heap& heap = process.heap;
    return heap.tuple("error"_atom, heap.tuple(failure.reason, string_from_utf8(heap, failure.text)));
  }
}

Result taints(Context& context) {
  const std::lock_guard lock(loading);
  return context.heap.list_of(tainted_modules());
}

constexpr Builtin kBuiltins[] = {builtin<load_nif>("erlang", "load_nif"), builtin<taints>("clause_system", "taints")};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::nif
