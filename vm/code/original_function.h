// vm/code/original_function.h: lets a builtin that stands in front of one of OTP's functions call that function.
//
// Threads: any scheduler.
#pragma once

#include "vm/code/module.h"
#include "vm/code/services.h"
#include "vm/context/builtin.h"

namespace clause {

inline Result call_original(Context& context, Term module_name, Term name, std::span<const Term> arguments) {
  const Module* module = waiting_module(module_name);
  if (module == nullptr) module = load_directly(module_name);
  const auto arity = static_cast<uint32_t>(arguments.size());
  const Function* function = module != nullptr ? module->find_exported(name, arity) : nullptr;
  if (function == nullptr) return fail("undef"_atom);
  return context.tail_call(*function, arguments);
}

}  // namespace clause
