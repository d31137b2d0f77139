// vm/code/services.cpp: the table of services, and the builtins behind clause_services.
//
// Threads: any.
#include "vm/code/services.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"

namespace clause {
namespace {

// As clause_services names them.
constexpr auto kServices =
    std::to_array<std::string_view>({"kernel", "global", "global_group", "rex", "erl_signal_server", "code_server",
                                     "standard_error", "file_server_2", "kernel_refc", "inet_db", "socket_registry"});

consteval size_t service_index(std::string_view name) {
  size_t index = 0;
  while (kServices.at(index) != name) ++index;
  return index;
}

struct Trigger {
  consteval Trigger(std::string_view trigger, std::string_view owner) : name(trigger), service(service_index(owner)) {}
  std::string_view name;
  size_t service;
};

// The modules that read their service's tables without asking its process.
constexpr Trigger kModules[] = {
    {"application", "kernel"},   {"application_controller", "kernel"}, {"logger", "kernel"},
    {"logger_config", "kernel"}, {"logger_server", "kernel"},          {"global", "global"},
    {"inet_db", "inet_db"},
};

constexpr Trigger kNames[] = {
    {"application_controller", "kernel"},
    {"kernel_sup", "kernel"},
    {"kernel_safe_sup", "kernel"},
    {"logger", "kernel"},
    {"logger_handler_watcher", "kernel"},
    {"logger_proxy", "kernel"},
    {"logger_std_h_default", "kernel"},
    {"logger_sup", "kernel"},
    {"global_name_server", "global"},
    {"global_group", "global_group"},
    {"rex", "rex"},
    {"erl_signal_server", "erl_signal_server"},
    {"code_server", "code_server"},
    {"standard_error", "standard_error"},
    {"file_server_2", "file_server_2"},
    {"kernel_refc", "kernel_refc"},
    {"inet_db", "inet_db"},
    {"socket_registry", "socket_registry"},
};

std::array<std::atomic<bool>, kServices.size()> wanted;
std::array<std::atomic<bool>, kServices.size()> started;

std::mutex waiting_mutex;
std::array<std::unique_ptr<Module>, std::size(kModules)> waiting_modules;

// Set while a process that is part of a starting service repeats a lookup.
thread_local bool ignoring_services = false;

const Trigger* find_pending(std::span<const Trigger> triggers, Term atom) {
  const std::string_view text = atom_text(atom);
  for (const Trigger& trigger : triggers) {
    if (trigger.name == text) return started[trigger.service].load(std::memory_order_acquire) ? nullptr : &trigger;
  }
  return nullptr;
}

Term service_of(const Trigger* trigger) {
  return trigger != nullptr ? intern(kServices[trigger->service]) : "none"_atom;
}

struct Service {
  static size_t find(Term atom) {
    size_t index = 0;
    while (index < kServices.size() && kServices[index] != atom_text(atom)) ++index;
    return index;
  }
  static bool accepts(Term term) { return term.is_atom() && find(term) < kServices.size(); }
  explicit Service(Term term) : index(find(term)) {}
  size_t index;
};

Result pending_for_module(Context& /*context*/, Atom module) { return service_of(find_pending(kModules, module)); }

Result pending_for_name(Context& /*context*/, Atom name) { return service_of(find_pending(kNames, name)); }

Result is_started(Context& /*context*/, Service service) {
  return Term::boolean(started[service.index].load(std::memory_order_acquire));
}

Result is_wanted(Context& /*context*/, Service service) { return Term::boolean(wanted[service.index]); }

Result mark_wanted(Context& /*context*/, Service service) {
  wanted[service.index] = true;
  return "ok"_atom;
}

// The modules are published first: once the service counts as started, any call may load a second copy.
Result mark_started(Context& /*context*/, Service service) {
  const std::lock_guard lock(waiting_mutex);
  for (size_t index = 0; index < waiting_modules.size(); ++index) {
    if (kModules[index].service != service.index || waiting_modules[index] == nullptr) continue;
    publish_module(waiting_modules[index]);
  }
  started[service.index].store(true, std::memory_order_release);
  return "ok"_atom;
}

// Calls a builtin, or a function of an unpublished module, as if its service had started.
Result call_early(Context& context, Atom module_name, Atom name, ListElements argument_list) {
  std::vector<Term> arguments;
  for (const Term argument : argument_list) arguments.push_back(argument);
  const auto arity = static_cast<uint32_t>(arguments.size());

  const Export* target = find_export(module_name, name, arity);
  if (target != nullptr && target->builtin != nullptr) {
    ignoring_services = true;
    const Result result = target->builtin->function(context, arguments.data());
    ignoring_services = false;
    return result;
  }
  const Module* module = waiting_module(module_name);
  if (module == nullptr) module = load_directly(module_name);
  const Function* function = module != nullptr ? module->find_exported(name, arity) : nullptr;
  if (function == nullptr) return fail("undef"_atom);
  return context.tail_call(*function, arguments);
}

constexpr Builtin kBuiltins[] = {
    builtin<pending_for_module>("clause_services", "pending_for_module"),
    builtin<pending_for_name>("clause_services", "pending_for_name"),
    builtin<is_started>("clause_services", "is_started"),
    builtin<is_wanted>("clause_services", "is_wanted"),
    builtin<mark_wanted>("clause_services", "mark_wanted"),
    builtin<mark_started>("clause_services", "mark_started"),
    builtin<call_early>("clause_services", "call_early"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

bool needs_service(Term module_name) { return find_pending(kModules, module_name) != nullptr; }

bool is_service_module(Term name) { return std::ranges::count(kModules, atom_text(name), &Trigger::name) != 0; }

bool is_service_name(Term name) {
  return name.is_atom() && !ignoring_services && find_pending(kNames, name) != nullptr;
}

Result start_service_then(Context& context, Term name, Term function, Term arguments) {
  return context.tail_call("clause_services"_atom, "start_then"_atom, {name, "erlang"_atom, function, arguments});
}

Module* waiting_module(Term name) {
  if (!needs_service(name)) return nullptr;
  const std::lock_guard lock(waiting_mutex);
  const Trigger* trigger = find_pending(kModules, name);
  if (trigger == nullptr) return nullptr;
  std::unique_ptr<Module>& module = waiting_modules[static_cast<size_t>(trigger - kModules)];
  if (module == nullptr) module = prepare_on_call(name);
  if (module != nullptr) module->bind_lambdas();
  return module.get();
}

}  // namespace clause
