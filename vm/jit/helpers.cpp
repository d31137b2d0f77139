// vm/jit/helpers.cpp: each helper unpacks its arguments and calls the function that the interpreter uses too.
#include "vm/jit/helpers.h"

#include <algorithm>

#include "vm/code/module.h"
#include "vm/code/records.h"
#include "vm/data/bit_syntax.h"
#include "vm/data/context_parts.h"
#include "vm/data/integers.h"
#include "vm/data/maps.h"
#include "vm/exec/receive.h"
#include "vm/runtime/operations.h"
#include "vm/runtime/stacktrace.h"

namespace clause::jit::helpers {
namespace {

uint32_t number(Term small) { return static_cast<uint32_t>(small.as_small()); }

// The counted terms, which start at `first`.
std::span<const Term> counted(const Term* arguments, size_t first) { return {arguments + first, number(arguments[0])}; }

Term true_or_none(bool holds) { return holds ? Term::boolean(true) : Term::none(); }

// A bad size is one that no bitstring has.
template <class Match>
Term match_sized(const Term* arguments, Match match) {
  const auto bits = static_cast<size_t>(segment_bits(arguments[1], number(arguments[2])));
  return bits <= BitView::of(arguments[0]).size ? match(bits) : Term::none();
}

}  // namespace

Result function_clause(Context& context, const Term* arguments) {
  return raise_function_clause(context, counted(arguments, 1));
}

Result failure(Context& context, const Term* arguments) {
  return raise_failure(context, static_cast<bytecode::FailureKind>(number(arguments[0])), arguments[1]);
}

Result bad_arithmetic(Context&, const Term*) { return badarith(); }

Result reraise(Context& context, const Term* arguments) { return raise_again(context, arguments[0], arguments[1]); }

Result raise_with_class(Context& context, const Term* arguments) {
  return clause::raise_with_class(context, arguments[0], arguments[1], arguments[2]);
}

Result stacktrace(Context& context, const Term* arguments) { return build_stacktrace(context.heap, arguments[0]); }

Result catch_value(Context& context, const Term* arguments) {
  return clause::catch_value(context.heap, arguments[0], arguments[1], arguments[2]);
}

Result bad_fun(Context& context, const Term* arguments) {
  const Term fun = arguments[1];
  const std::span<const Term> given = counted(arguments, 2);
  std::copy(given.begin(), given.end(), context.machine->x);
  return call_fun(context, fun, static_cast<uint32_t>(given.size()));
}

Result find_export(Context&, const Term* arguments) {
  const Export* found = clause::find_export(arguments[0], arguments[1], number(arguments[2]));
  return found != nullptr && !may_raise_in_caller(*found) ? Term::from_pointer(found) : Term::none();
}

Result box(Context& context, const Term* arguments) {
  return context.heap.floating(std::bit_cast<double>(arguments[0].bits()));
}

Result to_float(Context& context, const Term* arguments) {
  const std::optional<double> value = number_to_double(arguments[0]);
  return value ? context.heap.floating(*value) : badarith();
}

Result clone(Context& context, const Term* arguments) {
  const Term* words = arguments[0].words();
  Term* copy = context.heap.allocate(words->header_size() + 1);
  std::copy_n(words, words->header_size() + 1, copy);
  return Term::object(copy);
}

Result put_map(Context& context, const Term* arguments) {
  return map_put_many(context.heap, arguments[1], counted(arguments, 2));
}

Result put_one(Context& context, const Term* arguments) {
  return map_put(context.heap, arguments[0], arguments[1], arguments[2]);
}

Result update_map(Context& context, const Term* arguments) {
  return clause::update_map(context, arguments[1], counted(arguments, 2));
}

Result peek_message(Context& context, const Term*) { return clause::peek_message(context); }

Result skip_message(Context& context, const Term*) {
  clause::skip_message(context);
  return Term::nil();
}

Result remove_message(Context& context, const Term*) {
  clause::remove_message(context);
  return Term::nil();
}

Result timed_out(Context& context, const Term* arguments) { return receive_timed_out(context, arguments[0]); }

Result reserve_marker(Context& context, const Term*) { return clause::reserve_marker(context); }

Result bind_marker(Context& context, const Term* arguments) {
  clause::bind_marker(context, arguments[0], arguments[1]);
  return Term::nil();
}

Result use_marker(Context& context, const Term* arguments) {
  clause::use_marker(context, arguments[0]);
  return Term::nil();
}

Result clear_marker(Context& context, const Term* arguments) {
  clause::clear_marker(context, arguments[0]);
  return Term::nil();
}

Result match_integer(Context& context, const Term* arguments) {
  return match_sized(arguments, [&](size_t bits) {
    return clause::match_integer(context.heap, arguments[0], bits, number(arguments[3]));
  });
}

Result match_float(Context& context, const Term* arguments) {
  return match_sized(arguments, [&](size_t bits) {
    return clause::match_float(context.heap, arguments[0], bits, number(arguments[3]));
  });
}

Result match_utf(Context&, const Term* arguments) {
  return clause::match_utf(arguments[0], number(arguments[1]), number(arguments[2]));
}

Result match_string(Context&, const Term* arguments) {
  return true_or_none(clause::match_string(arguments[0], arguments[1]));
}

Result part_of(Context& context, const Term* arguments) {
  return part_of_context(context.heap, arguments[0], static_cast<size_t>(arguments[1].as_small()),
                         static_cast<size_t>(arguments[2].as_small()));
}

Result make_writable(Context& context, const Term* arguments) {
  return clause::make_writable(context.heap, arguments[0]);
}

Result build_bits(Context& context, const Term* arguments) {
  return clause::build_bits(context, {arguments[1].as_pointer<const Segment>(), number(arguments[0])}, arguments + 2);
}

Result is_record(Context&, const Term* arguments) {
  return true_or_none(is_record_named(arguments[0], arguments[1], arguments[2]));
}

Result is_record_accessible(Context&, const Term* arguments) {
  return true_or_none(clause::is_record_accessible(arguments[0], arguments[1], arguments[2]));
}

Result record_field(Context&, const Term* arguments) { return clause::record_field(arguments[0], arguments[1]); }

Result get_record_field(Context& context, const Term* arguments) {
  return clause::get_record_field(context, *arguments[0].as_pointer<const Module>(), arguments[1], arguments[2],
                                  arguments[3]);
}

Result put_record(Context& context, const Term* arguments) {
  return clause::put_record(context, *arguments[1].as_pointer<const Module>(), arguments[2], arguments[3],
                            counted(arguments, 4));
}

}  // namespace clause::jit::helpers
