// vm/code/services.h: services that start at their first use, and which of them have yet to start.
//
// A service starts on the first call into one of its modules, or the first lookup of one of its names. Until it is
// ready its modules stay unpublished, so that every call into them goes through error_handler.
// Threads: any.
#pragma once

#include <initializer_list>
#include <string_view>

#include "vm/term/result.h"
#include "vm/term/term.h"

namespace clause {

class Context;
class Module;

struct ServiceDeclaration {
  std::string_view service;                         // as the module clause_services names it
  std::initializer_list<std::string_view> names;    // that its processes register
  std::initializer_list<std::string_view> modules;  // that read its tables without asking its process
};

// A static one declares services, as a BuiltinTable declares builtins.
class ServiceTable {
public:
  ServiceTable(std::initializer_list<ServiceDeclaration> declarations);
};

// Whether a name that is not registered belongs to a service that has yet to start. If so, the builtin that looked it
// up tail-calls clause_services:start_then(Name, Module, Function, Arguments), which calls that builtin again.
bool is_service_name(Term name);

// That tail call, for a builtin of module erlang.
Result start_service_then(Context& context, Term name, Term function, Term arguments);

bool is_service_module(Term name);

// The code of a module for which needs_service() holds, without publishing it; else null.
Module* waiting_module(Term name);

}  // namespace clause
