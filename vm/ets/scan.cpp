// vm/ets/scan.cpp: runs a match specification over a table, a batch of keys at a time, yielding as it goes.
//
// Threads: the scheduler that is running the caller.
#include "vm/ets/scan.h"

#include <algorithm>

#include "vm/data/compare.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/ets/scan_plan.h"

namespace clause::ets {
namespace {

// Batches start small, since many scans end after a few keys.
constexpr size_t kFirstBatch = 16;
constexpr size_t kLargestBatch = 128;

// The shape, and the types of all but the first three parts, are what ets:repair_continuation/2 expects.
struct Continuation {
  static constexpr size_t kArity = 8;
  Term header;
  Term table;
  Term position;  // [LastKey], or [] when only `pending` is left
  Term unused;
  Term limit;
  Term spec;
  Term pending;  // results that did not fit the last chunk
  Term reverse;  // 0 or 1
  Term zero;
};

// Moves up to `count` elements from the front of one list to the front of another, which reverses them.
size_t move_elements(Heap& heap, size_t count, Term& from, Term& to) {
  size_t moved = 0;
  for (; moved < count && from.is_cons(); ++moved, from = from.tail()) to = heap.cons(from.head(), to);
  return moved;
}

class Scanner {
public:
  Scanner(Context& context, Access& access, const MatchSpec& spec, Term source, const ScanState& state)
      : context_(context),
        access_(access),
        table_(access.table()),
        source_(source),
        state_(state),
        plan_(spec, table_.settings.key_index, table_.ordered()),
        matcher_(context, spec,
                 state.action == ScanAction::select ? Matcher::Results::kept : Matcher::Results::borrowed),
        // Going against the order of the result lets an unlimited selection build its list without reversing it.
        backwards_(table_.ordered() && state.reverse != builds_from_end()) {}

  Result run() {
    if (plan_.by_keys) return visit_keys();
    for (size_t batch = kFirstBatch;; batch = std::min(2 * batch, kLargestBatch)) {
      const bool more = visit_batch(batch);
      if (!access_) return access_.refusal();
      access_.unlock();
      if (!more || chunk_is_full()) return finish(!more);
      if (context_.reductions <= 0) return yield();
    }
  }

  // `position` is as in a Continuation.
  Term chunk(Term position, Term pending) {
    Heap& heap = context_.heap;
    if (state_.count > state_.limit) move_elements(heap, state_.count - state_.limit, state_.found, pending);
    Term results = table_.ordered() ? Term::nil() : state_.found;
    if (table_.ordered()) move_elements(heap, state_.limit, state_.found, results);
    if (position.is_nil() && pending.is_nil()) {
      return results.is_nil() ? "$end_of_table"_atom : heap.tuple(results, "$end_of_table"_atom);
    }
    const Term limit = make_unsigned(heap, state_.limit);
    return heap.tuple(results, heap.tuple(table_.reference(heap), position, Term::nil(), limit, compiled(), pending,
                                          Term::small(state_.reverse), Term::small(0)));
  }

private:
  bool builds_from_end() const { return state_.action == ScanAction::select && state_.limit == 0; }
  bool chunk_is_full() const { return state_.limit != 0 && state_.count >= state_.limit; }

  Term compiled() {
    return resource_of<CompiledSpec>(source_) ? source_ : make_resource(context_.heap, new CompiledSpec(source_));
  }

  Result visit_keys() {
    if (backwards_) std::ranges::reverse(plan_.keys.items());
    for (const Term key : plan_.keys) {
      const KeyAccess access(context_, table_, key, mode_for(state_.action));
      if (!access) return refuse(context_, access.cause());
      if (Row* ring = access.find()) visit(ring);
    }
    return finish(true);
  }

  Start start() const {
    if (!state_.last_key.is_none()) return {Start::At::after_key, access_.key_for(state_.last_key), backwards_};
    const Term bound = backwards_ ? plan_.highest : plan_.lowest;
    return {bound.is_none() ? Start::At::edge : Start::At::pattern, {bound}, backwards_};
  }

  bool is_past_the_end(Term key) const {
    const Term bound = backwards_ ? plan_.lowest : plan_.highest;
    if (bound.is_none()) return false;
    const int order = compare_with_range(key, bound);
    return backwards_ ? order < 0 : order > 0;
  }

  // Gives false at the end.
  bool visit_batch(size_t batch) {
    Row* rings[kLargestBatch];
    const size_t count = access_.collect(start(), {rings, batch});
    const bool is_last = count < batch && access_.is_at_last_shard();
    for (size_t index = 0; index < count; ++index) rings[index]->prefetch();
    for (size_t index = 0; index < count; ++index) {
      const Term key = table_.key_of(*rings[index]);
      if (is_past_the_end(key)) return false;
      // The key is copied first, because a visit may free it. Only a selection, which frees nothing, fills a chunk.
      if (index + 1 == count && !is_last) state_.last_key = copy_term(context_.heap, key);
      visit(rings[index]);
      if (chunk_is_full()) {
        state_.last_key = copy_term(context_.heap, key);
        return true;
      }
    }
    return count > 0 && !is_last;
  }

  [[gnu::always_inline]] void visit(Row* ring) {
    state_.action == ScanAction::select ? select(ring) : count_or_change(ring);
  }

  void count_or_change(Row* ring) {
    successors_.pop(successors_.size());
    const size_t count_before = state_.count;
    for (Row* row : Ring(ring)) {
      successors_.push(successor_of(row));
      state_.count += successors_.top() != row;
    }
    context_.charge(successors_.size());
    if (state_.action == ScanAction::count || state_.count == count_before) return;
    const Key key = table_.key_for(table_.key_of(*ring), table_.ranges());
    table_.shard_for(key).rewrite(key, successors_.items());
  }

  Row* successor_of(Row* row) {
    const Term value = matcher_.run(*row);
    if (state_.action != ScanAction::replace) return value.is_true() ? nullptr : row;
    // keeps_keys() has passed the specification, but an expression in the key may still have failed.
    const bool fits = table_.accepts(value) && same(Tuple(value)[table_.settings.key_index], table_.key_of(*row));
    return fits ? Row::create(value) : row;
  }

  // A key's objects come out in the order of their insertion. Chunks take the newest first: Elixir relies on that.
  [[gnu::always_inline]] void select(Row* ring) {
    ListBuilder in_order(context_.heap);
    for (const Row* row : Ring(ring)) {
      const Term value = matcher_.run(*row);
      context_.charge(1);
      if (value.is_none()) continue;
      context_.charge(row->words() / 32);
      ++state_.count;
      in_order.push(value);
    }
    state_.found = in_order.finish(state_.found);
  }

  Result finish(bool at_end) {
    if (state_.action != ScanAction::select) return make_unsigned(context_.heap, state_.count);
    if (state_.limit == 0) return state_.found;
    return chunk(at_end ? Term::nil() : context_.heap.list(state_.last_key), Term::nil());
  }

  Result yield() {
    Heap& heap = context_.heap;
    return context_.tail_call("ets"_atom, "internal_resume_scan"_atom,
                              {table_.reference(heap), compiled(), Term::small(static_cast<int>(state_.action)),
                               Term::boolean(state_.reverse), make_unsigned(heap, state_.limit), state_.last_key,
                               state_.found, make_unsigned(heap, state_.count)});
  }

  Context& context_;
  Access& access_;
  Table& table_;
  const Term source_;
  ScanState state_;
  ScanPlan plan_;
  Matcher matcher_;
  const bool backwards_;
  WorkStack<Row*, 8> successors_;
};

Result resume_scan(Context& context, Term table, Term source, Natural action_number, Boolean reverse, Natural limit,
                   Term last_key, List found, Natural count) {
  const auto* compiled = resource_of<CompiledSpec>(source);
  if (!compiled || action_number.value > static_cast<size_t>(ScanAction::replace)) return badarg();
  const auto action = static_cast<ScanAction>(action_number.value);
  if (action != ScanAction::select && limit.value != 0) return badarg();
  Access access(context, table, mode_for(action));
  if (!access) return access.refusal();
  return scan(context, access, compiled->spec, source,
              {action, reverse.value, limit.value, last_key, found, count.value});
}

constexpr Builtin kBuiltins[] = {builtin<resume_scan>("ets", "internal_resume_scan")};
const BuiltinTable builtins(kBuiltins);

}  // namespace

Result scan(Context& context, Access& access, const MatchSpec& spec, Term source, const ScanState& state) {
  return Scanner(context, access, spec, source, state).run();
}

Result continue_scan(Context& context, Term continuation) {
  if (continuation.same_word("$end_of_table"_atom)) return continuation;
  if (!continuation.is_tuple_of(Continuation::kArity)) return badarg();
  const auto& parts = continuation.as<Continuation>();
  const auto* compiled = resource_of<CompiledSpec>(parts.spec);
  const bool has_limit = parts.limit.is_small() && parts.limit.as_small() > 0;
  if (!compiled || !has_limit || !parts.position.is_list() || !parts.pending.is_list()) return badarg();
  Access access(context, parts.table, Mode::read);
  if (!access) return access.refusal();

  ScanState state{.reverse = parts.reverse.same_word(Term::small(1)), .limit = Natural(parts.limit).value};
  if (parts.position.is_cons()) state.last_key = parts.position.head();
  Term pending = parts.pending;
  state.count = move_elements(context.heap, state.limit, pending, state.found);
  context.charge(state.count);
  Scanner scanner(context, access, compiled->spec, parts.spec, state);
  return state.count == state.limit || parts.position.is_nil() ? scanner.chunk(parts.position, pending) : scanner.run();
}

}  // namespace clause::ets
