// vm/code/services.cpp: the state of each service, and the builtins behind clause_services.
//
// Threads: any.
#include "vm/code/services.h"

#include <algorithm>
#include <forward_list>
#include <mutex>
#include <vector>

#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"

namespace clause {
namespace {

struct Service {
  explicit Service(std::string_view service_name) : name(service_name) {}
  const std::string_view name;
  std::atomic<bool> is_wanted{false};
  std::atomic<bool> has_started{false};
};

struct Trigger {
  std::string_view name;
  Service* service;
  std::unique_ptr<Module> waiting;  // under the mutex
};

// Complete before main() starts. Never destroyed, since schedulers may still be running when the program exits.
struct Services {
  std::forward_list<Service> all;
  std::vector<Trigger> modules;
  std::vector<Trigger> names;
};

Services& services() {
  static auto* const instance = new Services;
  return *instance;
}

std::mutex waiting_mutex;

// Set while a process that is part of a starting service repeats a lookup.
thread_local bool ignoring_services = false;

Trigger* find_pending(std::span<Trigger> triggers, Term atom) {
  const auto found = std::ranges::find(triggers, atom_text(atom), &Trigger::name);
  const bool is_pending = found != triggers.end() && !found->service->has_started.load(std::memory_order_acquire);
  return is_pending ? &*found : nullptr;
}

Term service_of(const Trigger* trigger) { return trigger != nullptr ? intern(trigger->service->name) : "none"_atom; }

struct NamedService {
  static auto find(Term atom) { return std::ranges::find(services().all, atom_text(atom), &Service::name); }
  static bool accepts(Term term) { return term.is_atom() && find(term) != services().all.end(); }
  explicit NamedService(Term term) : service(*find(term)) {}
  Service& service;
};

Result pending_for_module(Context& /*context*/, Atom module) {
  return service_of(find_pending(services().modules, module));
}

Result pending_for_name(Context& /*context*/, Atom name) { return service_of(find_pending(services().names, name)); }

Result is_started(Context& /*context*/, NamedService named) {
  return Term::boolean(named.service.has_started.load(std::memory_order_acquire));
}

Result is_wanted(Context& /*context*/, NamedService named) { return Term::boolean(named.service.is_wanted); }

Result mark_wanted(Context& /*context*/, NamedService named) {
  named.service.is_wanted = true;
  return "ok"_atom;
}

// The modules are published first: once the service counts as started, any call may load a second copy.
Result mark_started(Context& /*context*/, NamedService named) {
  const std::lock_guard lock(waiting_mutex);
  for (Trigger& module : services().modules) {
    if (module.service == &named.service && module.waiting != nullptr) publish_module(module.waiting);
  }
  named.service.has_started.store(true, std::memory_order_release);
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

ServiceTable::ServiceTable(std::initializer_list<ServiceDeclaration> declarations) {
  for (const ServiceDeclaration& declaration : declarations) {
    Service* const service = &services().all.emplace_front(declaration.service);
    for (const std::string_view module : declaration.modules) services().modules.push_back({module, service});
    for (const std::string_view name : declaration.names) services().names.push_back({name, service});
  }
}

bool needs_service(Term module_name) { return find_pending(services().modules, module_name) != nullptr; }

bool is_service_module(Term name) {
  return std::ranges::count(services().modules, atom_text(name), &Trigger::name) != 0;
}

bool is_service_name(Term name) {
  return name.is_atom() && !ignoring_services && find_pending(services().names, name) != nullptr;
}

Result start_service_then(Context& context, Term name, Term function, Term arguments) {
  return context.tail_call("clause_services"_atom, "start_then"_atom, {name, "erlang"_atom, function, arguments});
}

Module* waiting_module(Term name) {
  if (!needs_service(name)) return nullptr;
  const std::lock_guard lock(waiting_mutex);
  Trigger* const trigger = find_pending(services().modules, name);
  if (trigger == nullptr) return nullptr;
  std::unique_ptr<Module>& module = trigger->waiting;
  if (module == nullptr) module = prepare_on_call(name);
  if (module != nullptr) module->bind_lambdas();
  return module.get();
}

}  // namespace clause
