// vm/jit/helpers.cpp: each helper unpacks its arguments and calls the function that the interpreter uses too.
#include "vm/jit/helpers.h"

#include <algorithm>

#include "vm/code/module.h"
#include "vm/code/records.h"
#include "vm/data/bit_syntax.h"
#include "vm/data/context_parts.h"
#include "vm/data/integers.h"
#include "vm/data/maps.h"
#include "vm/execution/operations.h"

namespace clause::jit::helpers {
namespace {

size_t number(Term small) { return static_cast<size_t>(small.as_small()); }

// The counted terms, which start at `first`.
std::span<const Term> counted(const Term* arguments, size_t first) { return {arguments + first, number(arguments[0])}; }

// Puts the elements of a short list in the X registers.
std::span<const Term> spread(Context& context, Term list) {
  return {context.machine->x, number(spread_arguments(context, list).value())};
}

Term true_or_none(bool holds) { return holds ? Term::boolean(true) : Term::none(); }

}  // namespace

Result function_clause(Context& context, Term arguments) {
  return raise_function_clause(context, spread(context, arguments));
}

Result bad_arithmetic(Context& /*context*/) { return badarith(); }

Result bad_fun(Context& context, Term fun, Term arguments) {
  return call_fun(context, fun, static_cast<uint32_t>(spread(context, arguments).size()));
}

Term box(Heap& heap, uint64_t bits) { return heap.floating(std::bit_cast<double>(bits)); }

Result to_float(Heap& heap, Term number) {
  const std::optional<double> value = number_to_double(number);
  return value ? heap.floating(*value) : badarith();
}

Term clone(Heap& heap, Term object) {
  const Term* words = object.words();
  Term* copy = heap.allocate(words->header_size() + 1);
  std::copy_n(words, words->header_size() + 1, copy);
  return Term::object(copy);
}

Result put_map(Context& context, const Term* arguments) {
  return map_put_many(context.heap, arguments[1], counted(arguments, 2));
}

Result update_map(Context& context, const Term* arguments) {
  return clause::update_map(context, arguments[1], counted(arguments, 2));
}

Result match_integer(Heap& heap, Term context, Term bits, uint32_t flags) {
  const Term value = clause::match_integer(heap, context, number(bits), flags);
  return value.is_none() ? system_limit() : value;
}

Term match_float(Heap& heap, Term context, Term bits, uint32_t flags) {
  return clause::match_float(heap, context, number(bits), flags);
}

[[gnu::flatten]] Term part_of(Heap& heap, Term context, Term start, Term end) {
  return part_of_context(heap, context, number(start), number(end));
}

Result build_bits(Context& context, const Term* arguments) {
  return clause::build_bits(context, {arguments[1].as_pointer<const Segment>(), number(arguments[0])}, arguments + 2);
}

Term match_string(Term context, Term bitstring) { return true_or_none(clause::match_string(context, bitstring)); }

Term is_record(Term term, Term module, Term name) { return true_or_none(is_record_named(term, module, name)); }

Term is_record_accessible(Term record, Term scope, Term module) {
  return true_or_none(clause::is_record_accessible(record, scope, module));
}

Result get_record_field(Context& context, const Term* arguments) {
  return clause::get_record_field(context, *arguments[0].as_pointer<const Module>(), arguments[1], arguments[2],
                                  arguments[3]);
}

Result put_record(Context& context, const Term* arguments) {
  return clause::put_record(context, *arguments[1].as_pointer<const Module>(), arguments[2], arguments[3],
                            counted(arguments, 4));
}

Term find_export(Term module, Term name, uint32_t arity) {
  const Export* found = clause::find_export(module, name, arity);
  if (found == nullptr || may_raise_in_caller(*found)) return Term::none();
  const uint64_t mixed = module.bits() + name.bits() * ExportCache::kNameFactor + ExportCache::arity_term(arity);
  ExportCache::slots[(mixed & ExportCache::kMask) / sizeof(Export*)].store(found, std::memory_order_release);
  return Term::from_pointer(found);
}

}  // namespace clause::jit::helpers
