// vm/code/exports.cpp: the table of exports, which starts with the builtins.
#include <mutex>

#include "vm/context/builtin.h"
#include "vm/memory/memory_limit.h"
#include "vm/support/insert_only_index.h"
#include "vm/term/callable.h"

namespace clause {
namespace {

uint64_t hash_of(Term module, Term name, uint32_t arity) {
  constexpr uint64_t kOddConstant = 0x9e3779b97f4a7c15;
  return ((module.bits() << 29 ^ name.bits() << 5 ^ arity) * kOddConstant) >> 32;
}

class ExportTable {
public:
  ExportTable() {
    for (const BuiltinTable* table = BuiltinTable::first; table != nullptr; table = table->next) {
      for (const Builtin& builtin : table->rows) {
        Export& entry = find_or_add(intern(builtin.module), intern(builtin.name), builtin.arity);
        assert(entry.builtin == nullptr && "a builtin is defined twice");
        entry.builtin = &builtin;
      }
    }
  }

  Export* find(Term module, Term name, uint32_t arity) const {
    return index_.find(hash_of(module, name, arity), [&](const Export* entry) {
      return entry->name.same_word(name) && entry->module_name.same_word(module) && entry->arity == arity;
    });
  }

  Export& find_or_add(Term module, Term name, uint32_t arity) {
    if (Export* found = find(module, name, arity)) return *found;
    const std::lock_guard lock(mutex_);
    if (Export* found = find(module, name, arity)) return *found;
    auto* added = new Export(module, name, arity);
    index_.insert(added, [](const Export* entry) { return hash_of(entry->module_name, entry->name, entry->arity); });
    return *added;
  }

private:
  std::mutex mutex_;
  InsertOnlyIndex<Export*> index_;
};

ExportTable& exports() {
  static ExportTable table;
  return table;
}

}  // namespace

Callable::Callable(Type callable_type, Term module_atom, Term name_atom, uint32_t argument_count)
    : entry(clause_call_gate), module_name(module_atom), name(name_atom), arity(argument_count), type(callable_type) {}

Export& export_of(Term module, Term name, uint32_t arity) { return exports().find_or_add(module, name, arity); }

const Export& export_for_fun(Term module, Term name, uint32_t arity) {
  if (const Export* known = find_export(module, name, arity)) return *known;
  claim_memory_for_new_fun();
  return export_of(module, name, arity);
}

const Export* find_export(Term module, Term name, uint32_t arity) { return exports().find(module, name, arity); }

}  // namespace clause
