// vm/builtins/module_info.cpp: the builtins that ask about loaded modules.
//
// Threads: any scheduler.
#include <algorithm>

#include "vm/code/archive_builtin.h"
#include "vm/code/code_path.h"
#include "vm/code/module.h"
#include "vm/code/services.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_format.h"
#include "vm/data/lists.h"

namespace clause {
namespace {

// OTP has these loaded before a program starts, so programs ask about them without loading them first.
constexpr std::string_view kBootModules[] = {
    "application",
    "application_controller",
    "beam_lib",
    "binary",
    "erl_anno",
    "erl_eval",
    "erl_lint",
    "erl_parse",
    "erl_scan",
    "error_logger",
    "ets",
    "filename",
    "gb_sets",
    "gb_trees",
    "gen",
    "gen_event",
    "gen_server",
    "global",
    "io",
    "io_lib",
    "lists",
    "logger",
    "logger_config",
    "logger_filters",
    "logger_formatter",
    "logger_std_h",
    "maps",
    "proc_lib",
    "proplists",
    "queue",
    "rpc",
    "string",
    "supervisor",
    "unicode",
};

// The current version, counting the modules that programs expect to be loaded from the start.
const Module* loaded_module(Term name) {
  if (const Module* module = current_module(name)) return module;
  const std::string_view text = atom_text(name);
  if (std::ranges::find(kBootModules, text) == std::end(kBootModules) && !own_library().has_module(text))
    return nullptr;
  if (old_module(name) != nullptr) return nullptr;
  const Module* waiting = waiting_module(name);
  return waiting != nullptr ? waiting : load_directly(name);
}

bool has_builtin(Term module, Term name, int64_t arity) {
  if (arity < 0 || arity > UINT8_MAX) return false;
  const Export* entry = find_export(module, name, static_cast<uint32_t>(arity));
  return entry != nullptr && entry->builtin != nullptr;
}

Result is_builtin(Context& /*context*/, Atom module, Atom name, SmallInt arity) {
  return Term::boolean(has_builtin(module, name, arity.value));
}

Result module_loaded(Context& /*context*/, Atom name) { return Term::boolean(loaded_module(name) != nullptr); }

Result function_exported(Context& /*context*/, Atom module_name, Atom name, SmallInt arity) {
  if (arity.value < 0 || arity.value > UINT8_MAX) return Term::boolean(false);
  const auto count = static_cast<uint32_t>(arity.value);
  const Export* entry = find_export(module_name, name, count);
  if (entry != nullptr && (entry->builtin != nullptr || entry->function != nullptr)) return Term::boolean(true);
  const Module* module = loaded_module(module_name);
  return Term::boolean(module != nullptr && module->find_exported(name, count) != nullptr);
}

std::vector<Term> preloaded_names() {
  std::vector<Term> names;
  for (const std::string_view name : own_library().module_names()) {
    if (nominal_file(name).empty()) names.push_back(intern(name));
  }
  return names;
}

// The preloaded modules count as loaded before their first call.
Result loaded(Context& context) {
  ListBuilder names(context.heap);
  for (const Module* module : current_modules()) names.push(module->name());
  for (const Term name : preloaded_names()) {
    if (current_module(name) == nullptr && old_module(name) == nullptr) names.push(name);
  }
  return names.finish();
}

Result pre_loaded(Context& context) { return context.heap.list_of(preloaded_names()); }

// Every builtin, as {Module, Name, Arity}.
Result all_builtins(Context& context) {
  ListBuilder list(context.heap);
  for (const BuiltinTable* rows = BuiltinTable::first; rows != nullptr; rows = rows->next) {
    for (const Builtin& row : rows->rows) {
      list.push(context.heap.tuple(intern(row.module), intern(row.name), Term::small(row.arity)));
    }
  }
  return list.finish();
}

// A module's builtins count among its functions, whether or not it declares them.
Term functions_of(Heap& heap, const Module& module, bool only_exported) {
  ListBuilder list(heap);
  for (const Function& function : module.functions) {
    if (only_exported && !module.image.functions[function.index].is_exported()) continue;
    list.push(heap.tuple(function.name, Term::small(function.arity)));
  }
  for (const BuiltinTable* rows = BuiltinTable::first; rows != nullptr; rows = rows->next) {
    for (const Builtin& row : rows->rows) {
      if (atom_text(module.name()) != row.module || module.find_exported(intern(row.name), row.arity) != nullptr)
        continue;
      list.push(heap.tuple(intern(row.name), Term::small(row.arity)));
    }
  }
  return list.finish();
}

Term nifs_of(Heap& heap, const Module& module) {
  if (module.awaits_library || module.native_binding == nullptr) return Term::nil();
  ListBuilder list(heap);
  for (const Function* function : module.native_binding->functions) {
    list.push(heap.tuple(function->name, Term::small(function->arity)));
  }
  return list.finish();
}

Term decoded_list(Heap& heap, bytecode::Bytes encoded) {
  const Term term = encoded.empty() ? Term::none() : decode_external(heap, encoded);
  return term.is_none() ? Term::nil() : term;
}

// Gives none() for an unknown key.
Term module_item(Heap& heap, const Module& module, Term key) {
  if (key.same_word("module"_atom)) return module.name();
  if (key.same_word("exports"_atom)) return functions_of(heap, module, true);
  if (key.same_word("functions"_atom)) return functions_of(heap, module, false);
  if (key.same_word("attributes"_atom)) return decoded_list(heap, module.image.attributes);
  if (key.same_word("compile"_atom)) return decoded_list(heap, module.image.compile_info);
  if (key.same_word("md5"_atom)) return make_binary(heap, module.image.md5);
  if (key.same_word("nifs"_atom)) return nifs_of(heap, module);
  if (key.same_word("native"_atom)) return Term::boolean(false);
  if (key.same_word("native_addresses"_atom)) return Term::nil();
  return Term::none();
}

Result get_module_item(Context& context, Atom name, Atom key) {
  const Module* module = loaded_module(name);
  const Term item = module != nullptr ? module_item(context.heap, *module, key) : Term::none();
  return item.is_none() ? badarg() : item;
}

Result get_module_info(Context& context, Atom name) {
  const Module* module = loaded_module(name);
  if (module == nullptr) return badarg();
  ListBuilder items(context.heap);
  for (const Term key : {"module"_atom, "exports"_atom, "attributes"_atom, "compile"_atom, "md5"_atom}) {
    items.push(context.heap.tuple(key, module_item(context.heap, *module, key)));
  }
  return items.finish();
}

constexpr Builtin kBuiltins[] = {
    builtin<is_builtin>("erlang", "is_builtin"),
    builtin<module_loaded>("erlang", "module_loaded"),
    builtin<function_exported>("erlang", "function_exported"),
    archive_builtin<loaded>("erlang", "loaded"),
    archive_builtin<pre_loaded>("erlang", "pre_loaded"),
    builtin<get_module_info>("erlang", "get_module_info"),
    builtin<get_module_item>("erlang", "get_module_info"),
    builtin<all_builtins>("clause_system", "builtins"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
