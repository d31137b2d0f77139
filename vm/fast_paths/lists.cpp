// vm/fast_paths/lists.cpp: flattening a list, and removing or replacing one of its elements.
//
// Threads: the one that is running the process.
#include "vm/data/lists.h"

#include "vm/builtins/list_search.h"
#include "vm/context/fast_path.h"
#include "vm/data/work_stack.h"

namespace clause {
namespace {

Result flatten(Context& context, Term list) {
  constexpr size_t kMostSteps = 4 * kStretch;
  size_t steps = 0;
  // A flat list is its own result.
  const Term first_nested = walk_list(list, steps, kMostSteps, [](Term element) { return !element.is_list(); });
  charge_steps(context, steps);
  if (first_nested.is_nil()) return list;
  if (steps >= kMostSteps) return decline();

  ListBuilder flat(context.heap);
  WorkStack<Term> tails;
  for (steps = 0; steps < kMostSteps; ++steps) {
    if (list.is_cons()) {
      const Term head = list.head();
      list = list.tail();
      if (!head.is_list()) {
        flat.push(head);
      } else if (head.is_cons()) {
        if (!list.is_nil()) tails.push(list);
        list = head;
      }
    } else if (list.is_nil() && !tails.empty()) {
      list = tails.pop();
    } else {
      break;
    }
  }
  charge_steps(context, steps);
  return list.is_nil() && tails.empty() ? flat.finish() : decline();
}

// The elements of `list` that come before its cell `end`, followed by the tail.
Term copy_front(Heap& heap, Term list, Term end, Term tail) {
  ListBuilder front(heap);
  for (; !list.same_word(end); list = list.tail()) front.push(list.head());
  return front.finish(tail);
}

// Of a tuple's element, from one.
struct Position {
  static bool accepts(Term term) { return term.is_small() && term.as_small() > 0; }
  explicit Position(Term term) : value(static_cast<size_t>(term.as_small())) {}
  size_t value;
};

Result delete_key(Context& context, Term key, Position position, Term list) {
  const auto [rest, has_found] = find_keyed(context, key, position.value, list);
  if (!has_found) return rest.is_nil() ? list : decline();
  return copy_front(context.heap, list, rest, rest.tail());
}

Result take_key(Context& context, Term key, Position position, Term list) {
  const auto [rest, has_found] = find_keyed(context, key, position.value, list);
  if (!has_found) return rest.is_nil() ? Term::boolean(false) : decline();
  return context.heap.tuple("value"_atom, rest.head(), copy_front(context.heap, list, rest, rest.tail()));
}

enum class IfAbsent : bool { ignore, append };

template <IfAbsent Policy>
Result replace_key(Context& context, Term key, Position position, Term list, Tuple replacement) {
  const auto [rest, has_found] = find_keyed(context, key, position.value, list);
  if (!has_found && !rest.is_nil()) return decline();
  if (!has_found && Policy == IfAbsent::ignore) return list;
  return copy_front(context.heap, list, rest, context.heap.cons(replacement.term(), has_found ? rest.tail() : rest));
}

constexpr Builtin kFastPaths[] = {
    builtin<flatten>("lists", "flatten"),
    builtin<delete_key>("lists", "keydelete"),
    builtin<take_key>("lists", "keytake"),
    builtin<replace_key<IfAbsent::ignore>>("lists", "keyreplace"),
    builtin<replace_key<IfAbsent::append>>("lists", "keystore"),
};
const FastPathTable table("do_flatten", kFastPaths);

}  // namespace
}  // namespace clause
