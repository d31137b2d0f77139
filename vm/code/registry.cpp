// vm/code/registry.cpp: which version of each module is current, and which is old.
#include <algorithm>
#include <mutex>
#include <set>

#include "vm/code/code_files.h"
#include "vm/code/code_path.h"
#include "vm/code/constant_check.h"
#include "vm/code/coverage.h"
#include "vm/code/diversion.h"
#include "vm/code/module.h"
#include "vm/code/module_cache.h"
#include "vm/code/services.h"
#include "vm/support/insert_only_index.h"
#include "vm/term/atoms.h"

namespace clause {
namespace {

struct Versions {
  Term name;
  std::atomic<Module*> current{nullptr};
  std::atomic<Module*> old{nullptr};
};

// Guards every change to the versions, and to where exports and lambdas lead.
constinit std::mutex registry_mutex;
// Set while several modules are being replaced as one.
constinit std::atomic<bool> is_publishing_set{false};
constinit InsertOnlyIndex<Versions*> registry;
constinit std::multiset<const Export*>* diverted = nullptr;

Versions* find_versions(Term name) {
  return registry.find(atom_entry(name).hash, [&](const Versions* entry) { return entry->name.same_word(name); });
}

Versions& versions_of(Term name) {
  if (Versions* found = find_versions(name)) return *found;
  auto* added = new Versions{name};
  registry.insert(added, [](const Versions* entry) { return atom_entry(entry->name).hash; });
  return *added;
}

template <class Visit>
void each_export(const Module& module, Visit visit) {
  for (const Function& function : module.functions) {
    if (!module.image.functions[function.index].is_exported()) continue;
    Export& entry = export_of(function.module_name, function.name, function.arity);
    if (entry.builtin == nullptr) visit(entry, function);
  }
}

void point(Export& entry, const Function* function) {
  entry.function.store(function, std::memory_order_release);
  const bool is_direct = function != nullptr && (diverted == nullptr || !diverted->contains(&entry));
  entry.entry.store(is_direct ? function->entry.load() : clause_call_gate, std::memory_order_release);
}

// Without native code, the entries are the gate to the interpreter. Needs the lock.
void point_callers(const Function& function, const void* entry, const void* fun_entry) {
  function.entry.store(entry, std::memory_order_release);
  function.native.store(entry != clause_call_gate ? entry : nullptr, std::memory_order_release);
  if (function.module.image.functions[function.index].is_exported()) {
    Export& exported = export_of(function.module_name, function.name, function.arity);
    if (exported.function.load() == &function) point(exported, &function);
  }
  const Lambda* first = nullptr;
  for (const Lambda* lambda : function.module.lambdas) {
    if (lambda->function.load() != &function) continue;
    if (first == nullptr) first = lambda;
    if (lambda->free_count == first->free_count) lambda->entry.store(fun_entry, std::memory_order_release);
  }
}

// Exports that the new version has taken over are left alone, so that a call never finds them undefined in between.
void withdraw_exports(Module& module) {
  module.status->superseded.store(true);
  each_export(module, [](Export& entry, const Function& function) {
    if (entry.function.load() == &function) point(entry, nullptr);
  });
}

// A version is old before it stops being current, so that whoever reads the two in the other order cannot miss it.
void replace_current(Versions& versions, Module* module) {
  Module* previous = versions.current.load();
  if (previous != nullptr) versions.old.store(previous);
  versions.current.store(module);
  if (previous != nullptr) withdraw_exports(*previous);
}

void make_current(Versions& versions, Module& module) {
  module.bind_lambdas();
  if (const Module* previous = versions.current.load()) previous->status->superseded.store(true);
  each_export(module, [](Export& entry, const Function& function) { point(entry, &function); });
  replace_current(versions, &module);
  // A fun runs the latest load of its code, which body_of() finds.
  Module* old = versions.old.load();
  if (old != nullptr && std::ranges::equal(old->image.md5, module.image.md5)) old->unbind_lambdas();
}

std::optional<bytecode::Bytes> find_packed(Term name) {
  const std::optional<bytecode::Bytes> own = own_library().find_module(atom_text(name));
  return own || program().archive == nullptr ? own : program().home_of(atom_text(name)).find_module(atom_text(name));
}

// A file that is damaged, or holds another module, is left to the module code, which reports it.
std::unique_ptr<Module> prepare_file(Term name, const std::string& file) {
  const auto beam = read_code_file(file);
  if (!beam) return nullptr;
  try {
    std::unique_ptr<Module> module = prepare_beam(*beam, BeamOrigin::file);
    if (!module->name().same_word(name)) return nullptr;
    module->file = absolute_name(file);
    return module;
  } catch (const bytecode::FormatError&) {
    return nullptr;
  }
}

}  // namespace

std::unique_ptr<Module> prepare_beam(bytecode::Bytes beam, BeamOrigin origin) {
  bytecode::Coverage coverage{.mode = coverage_mode()};
  std::vector<uint8_t> image =
      origin == BeamOrigin::file ? lower_through_cache(beam, coverage) : lower_and_check(beam, &coverage);
  const bytecode::Bytes bytes = image;
  auto module = std::make_unique<Module>(bytes, std::move(image));
  if (coverage.mode != bytecode::CoverageMode::none) add_counters(*module, std::move(coverage));
  return module;
}

std::unique_ptr<Module> prepare_packed_module(Term name) {
  const std::optional<bytecode::Bytes> bytes = find_packed(name);
  return bytes ? std::make_unique<Module>(*bytes, std::vector<uint8_t>()) : nullptr;
}

std::unique_ptr<Module> prepare_on_call(Term name) {
  try {
    const ModuleSource source = find_module(atom_text(name));
    if (source.kind == ModuleSource::Kind::packed) return prepare_packed_module(name);
    const bool may_load = code_mode() == CodeMode::interactive || is_service_module(name);
    return source.kind == ModuleSource::Kind::file && may_load ? prepare_file(name, source.file) : nullptr;
  } catch (const bytecode::FormatError& error) {
    halt_on_damage(error);
  }
}

// While the old exports are withdrawn, a call into any of these modules waits in load_directly().
bool publish_modules(std::span<std::unique_ptr<Module>* const> modules) {
  const std::lock_guard lock(registry_mutex);
  for (const std::unique_ptr<Module>* module : modules) {
    const Versions& versions = versions_of((*module)->name());
    if (versions.current.load() != nullptr && versions.old.load() != nullptr) return false;
    each_export(**module, [](Export&, const Function&) {});  // Allocates now what make_current() will need.
  }
  is_publishing_set = true;
  for (const std::unique_ptr<Module>* module : modules) {
    if (Module* previous = current_module((*module)->name())) withdraw_exports(*previous);
  }
  for (std::unique_ptr<Module>* module : modules) {
    Module& taken = *module->release();
    make_current(versions_of(taken.name()), taken);
  }
  is_publishing_set = false;
  return true;
}

bool publish_module(std::unique_ptr<Module>& module) {
  const std::lock_guard lock(registry_mutex);
  Versions& versions = versions_of(module->name());
  if (versions.current.load() != nullptr && versions.old.load() != nullptr) return false;
  make_current(versions, *module.release());
  return true;
}

bool delete_module(Term name) {
  const std::lock_guard lock(registry_mutex);
  Versions* versions = find_versions(name);
  if (versions == nullptr || versions->old.load() != nullptr) return false;
  replace_current(*versions, nullptr);
  return true;
}

std::unique_ptr<Module> purge_module(Term name) {
  Versions* versions = find_versions(name);
  if (versions == nullptr) return nullptr;
  const std::lock_guard lock(registry_mutex);
  return std::unique_ptr<Module>(versions->old.exchange(nullptr));
}

void withdraw_funs(Module& module) {
  const std::lock_guard lock(registry_mutex);
  module.unbind_lambdas();
}

Module* current_module(Term name) {
  const Versions* versions = find_versions(name);
  return versions == nullptr ? nullptr : versions->current.load();
}

Module* old_module(Term name) {
  const Versions* versions = find_versions(name);
  return versions == nullptr ? nullptr : versions->old.load();
}

std::vector<Module*> current_modules() {
  std::vector<Module*> modules;
  registry.each([&](const Versions* versions) {
    if (Module* module = versions->current.load()) modules.push_back(module);
  });
  return modules;
}

Module* load_directly(Term name) {
  if (is_publishing_set) {
    const std::lock_guard wait(registry_mutex);
  }
  if (Module* module = current_module(name)) return module;
  if (needs_service(name)) return nullptr;
  std::unique_ptr<Module> module = prepare_on_call(name);
  if (module == nullptr || module->image.on_load != bytecode::kNoFunction) return nullptr;
  const std::lock_guard lock(registry_mutex);
  Versions& versions = versions_of(name);
  if (versions.current.load() == nullptr) make_current(versions, *module.release());
  return versions.current.load();
}

bool is_known_function(Term module_name, Term name, uint32_t arity) {
  if (find_export(module_name, name, arity) != nullptr) return true;
  // Data from outside must not make the VM read files.
  const bool is_packed = find_module(atom_text(module_name)).kind == ModuleSource::Kind::packed;
  const Module* module = is_packed ? load_directly(module_name) : current_module(module_name);
  return module != nullptr && module->find_exported(name, arity) != nullptr;
}

Diversion::Diversion(Export& entry) : entry_(entry) {
  const std::lock_guard lock(registry_mutex);
  if (diverted == nullptr) diverted = new std::multiset<const Export*>;
  diverted->insert(&entry);
  point(entry, entry.function.load());
}

Diversion::~Diversion() {
  const std::lock_guard lock(registry_mutex);
  diverted->erase(diverted->find(&entry_));
  point(entry_, entry_.function.load());
}

void install_native_code(const Routine& compiled, const void* entry, const void* fun_entry) {
  const std::lock_guard lock(registry_mutex);
  if (compiled.function->routine.load() == &compiled) point_callers(*compiled.function, entry, fun_entry);
}

void install_fun_loop(const Lambda& lambda, const Function& body, const FunLoop& loop) {
  const std::lock_guard lock(registry_mutex);
  if (lambda.function.load() == &body) lambda.loop.store(&loop, std::memory_order_release);
}

void bind_native_library(Module& module, std::unique_ptr<NativeBinding> binding,
                         std::vector<std::unique_ptr<Routine>> routines) {
  const std::lock_guard lock(registry_mutex);
  for (std::unique_ptr<Routine>& routine : routines) {
    const Function& function = *routine->function;
    binding->functions.push_back(&function);
    binding->earlier_routines.emplace_back(function.routine.exchange(routine.release()));
    point_callers(function, clause_call_gate, clause_call_gate);
    function.claimed = false;
  }
  module.native_binding = std::move(binding);
  module.awaits_library = false;
}

}  // namespace clause
