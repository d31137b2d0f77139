// vm/builtins/process_dictionary.cpp: get, put and erase.
//
// Threads: the one that is running the caller.
#include "vm/context/builtin.h"
#include "vm/data/compare.h"
#include "vm/process/process.h"

namespace clause {
namespace {

Term or_undefined(Term value) { return value.is_none() ? "undefined"_atom : value; }

Result get(Process& process, Term key) { return or_undefined(process.dictionary.get(key)); }

Result put(Process& process, Term key, Term value) { return or_undefined(process.dictionary.put(key, value)); }

Result erase(Process& process, Term key) { return or_undefined(process.dictionary.erase(key)); }

Result get_all(Process& process) {
  process.charge(process.dictionary.slots().size());
  return process.dictionary.to_list(process.heap);
}

Result erase_all(Process& process) {
  const Result all = get_all(process);
  process.dictionary.clear();
  return all;
}

// With none() for a value, gives every key.
Result keys_of_value(Process& process, Term value) {
  Term keys = Term::nil();
  for (const Dictionary::Entry& entry : process.dictionary.slots()) {
    if (!entry.key.is_none() && (value.is_none() || same(entry.value, value)))
      keys = process.heap.cons(entry.key, keys);
  }
  process.charge(process.dictionary.slots().size());
  return keys;
}

Result keys(Process& process) { return keys_of_value(process, Term::none()); }

constexpr Builtin kBuiltins[] = {
    builtin<get>("erlang", "get", Effects::local), builtin<get_all>("erlang", "get"),
    builtin<put>("erlang", "put", Effects::local), builtin<erase>("erlang", "erase", Effects::local),
    builtin<erase_all>("erlang", "erase"),         builtin<keys>("erlang", "get_keys"),
    builtin<keys_of_value>("erlang", "get_keys"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
