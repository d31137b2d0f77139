// vm/ets/match_builtins.cpp: the builtins that take a match pattern or a match specification.
//
// Threads: the scheduler that is running the caller.
#include "vm/context/trace_hooks.h"
#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/ets/scan.h"
#include "vm/ets/scan_plan.h"

namespace clause::ets {
namespace {

enum class Query : uint8_t { match, match_object, select, select_reverse, count, remove, replace };

constexpr ScanAction action_for(Query query) {
  switch (query) {
    case Query::count: return ScanAction::count;
    case Query::remove: return ScanAction::remove;
    case Query::replace: return ScanAction::replace;
    default: return ScanAction::select;
  }
}

// A pattern without variables needs no compiling, since it matches only itself.
Result find_copies(Context& context, Table& table, Term object) {
  const KeyAccess access(context, table, Tuple(object)[table.settings.key_index], Mode::read);
  if (!access) return refuse(context, access.cause());
  ListBuilder copies(context.heap);
  for (const Row* row : Ring(access.find())) {
    if (same(row->term(), object)) copies.push(object);
    context.charge(1);
  }
  return copies.finish();
}

// The limit is none() if there is none.
Result start_scan(Context& context, Query query, Term table, Term source, Term limit) {
  ScanState state{.action = action_for(query), .reverse = query == Query::select_reverse};
  Access access(context, table, mode_for(state.action));
  if (!access) return access.refusal();
  if (!limit.is_none()) {
    if (!limit.is_small() || limit.as_small() < 1) return badarg();
    state.limit = Natural(limit).value;
  }
  if (query == Query::match || query == Query::match_object) {
    Heap& heap = context.heap;
    source = heap.list(heap.tuple(source, Term::nil(), heap.list(query == Query::match ? "$$"_atom : "$_"_atom)));
  }
  const MatchSpec spec(source);
  context.charge(10 + spec.tests.size() + spec.operations.size());
  if (query == Query::replace && access->settings.type == TableType::bag) return refuse(context, "table_type"_atom);
  if (!spec.error.empty() || (query == Query::replace && !keeps_keys(spec, access->settings.key_index)))
    return badarg();
  if (limit.is_none() && access->is_surely_empty()) {
    return state.action == ScanAction::select ? Term::nil() : Term::small(0);
  }
  return scan(context, access, spec, source, state);
}

template <Query Kind>
Result whole(Context& context, Term table, Term source) {
  return start_scan(context, Kind, table, source, Term::none());
}

template <Query Kind>
Result chunked(Context& context, Term table, Term source, Term limit) {
  return start_scan(context, Kind, table, source, limit);
}

Result match_object(Context& context, Term identifier, Term pattern) {
  Table* const table = find_table(identifier);
  const bool is_object = table != nullptr && table->accepts(pattern) && is_fully_bound(pattern);
  return is_object ? find_copies(context, *table, pattern) : whole<Query::match_object>(context, identifier, pattern);
}

Result compile(Context& context, Term source) {
  auto* compiled = new CompiledSpec(source);
  const Term term = make_resource(context.heap, compiled);
  context.charge(compiled->source.words());
  return compiled->spec.error.empty() && !source.is_nil() ? term : badarg();
}

Result is_compiled(Context& /*context*/, Term term) {
  return Term::boolean(resource_of<CompiledSpec>(term) != nullptr);
}

// Puts the results, last first, in front of `found`.
Result run_reversed(Context& context, Term objects, Term spec, Term found) {
  const auto* compiled = resource_of<CompiledSpec>(spec);
  if (!compiled) return badarg();
  Matcher matcher(context, compiled->spec, Matcher::Results::kept);
  while (objects.is_cons()) {
    const Term value = matcher.run(objects.head());
    if (!value.is_none()) found = context.heap.cons(value, found);
    objects = objects.tail();
    context.charge(1);
    if (context.reductions <= 0) return context.tail_call("ets"_atom, "match_spec_run_r"_atom, {objects, spec, found});
  }
  return objects.is_nil() ? found : badarg();
}

Result test_spec(Context& context, Term object, Term source, Term type) {
  if (type.same_word("trace"_atom)) return trace::test_spec(context, object, source);
  if (!type.same_word("table"_atom)) return badarg();
  Heap& heap = context.heap;
  const MatchSpec spec(source);
  if (const Term refusal = refusal_of_test(heap, spec); !refusal.is_none()) return refusal;
  const Term value = Matcher(context, spec, Matcher::Results::kept).run(object);
  return heap.tuple("ok"_atom, value.is_none() ? Term::boolean(false) : value, Term::nil(), Term::nil());
}

constexpr Builtin kBuiltins[] = {
    builtin<whole<Query::match>>("ets", "match"),
    builtin<match_object>("ets", "match_object"),
    builtin<whole<Query::select>>("ets", "select"),
    builtin<whole<Query::select_reverse>>("ets", "select_reverse"),
    builtin<whole<Query::count>>("ets", "select_count"),
    builtin<whole<Query::remove>>("ets", "internal_select_delete"),
    builtin<whole<Query::replace>>("ets", "select_replace"),
    builtin<chunked<Query::match>>("ets", "match"),
    builtin<chunked<Query::match_object>>("ets", "match_object"),
    builtin<chunked<Query::select>>("ets", "select"),
    builtin<chunked<Query::select_reverse>>("ets", "select_reverse"),
    builtin<continue_scan>("ets", "match"),
    builtin<continue_scan>("ets", "match_object"),
    builtin<continue_scan>("ets", "select"),
    builtin<continue_scan>("ets", "select_reverse"),
    builtin<compile>("ets", "match_spec_compile"),
    builtin<is_compiled>("ets", "is_compiled_ms"),
    builtin<run_reversed>("ets", "match_spec_run_r"),
    builtin<test_spec>("erlang", "match_spec_test"),
};
const BuiltinTable builtins(kBuiltins);

}  // namespace
}  // namespace clause::ets
