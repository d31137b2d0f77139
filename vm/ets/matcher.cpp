// vm/ets/matcher.cpp: runs a compiled match specification, and lists the functions that one may call.
//
// Values that are being worked on may point into a row, though they are built in the process's heap. Nothing leads the
// collector to them: only what an Operation::Type::keep has copied ends up in a kept result.
// Threads: the one that is running the process.
#include <algorithm>
#include <array>

#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/ets/match_spec.h"
#include "vm/term/callable.h"

namespace clause::ets {
namespace {

// The guard functions of `erlang` that are allowed, in whichever arities they have.
constexpr std::string_view kFunctionNames[] = {"*",          "+",        "-",           "/",
                                               "/=",         "<",        "=/=",         "=:=",
                                               "=<",         "==",       ">",           ">=",
                                               "abs",        "and",      "band",        "binary_part",
                                               "bit_size",   "bnot",     "bor",         "bsl",
                                               "bsr",        "bxor",     "byte_size",   "ceil",
                                               "div",        "element",  "float",       "floor",
                                               "hd",         "is_atom",  "is_binary",   "is_bitstring",
                                               "is_boolean", "is_float", "is_function", "is_integer",
                                               "is_list",    "is_map",   "is_map_key",  "is_number",
                                               "is_pid",     "is_port",  "is_record",   "is_reference",
                                               "is_tuple",   "length",   "map_get",     "map_size",
                                               "max",        "min",      "node",        "not",
                                               "or",         "rem",      "round",       "self",
                                               "size",       "tl",       "trunc",       "tuple_size",
                                               "xor"};

bool is_function_name(Term name) {
  static const auto indexes = [] {
    std::array<uint32_t, std::size(kFunctionNames)> sorted;
    std::ranges::transform(kFunctionNames, sorted.begin(),
                           [](std::string_view text) { return intern(text).atom_index(); });
    std::ranges::sort(sorted);
    return sorted;
  }();
  return std::ranges::binary_search(indexes, name.atom_index());
}

// Unlike erlang:length/1 this never yields, which nothing may do while it holds a table's lock.
Result length_at_once(Context& context, const Term* arguments) {
  const auto length = list_length(arguments[0]);
  if (!length) return badarg();
  context.charge(*length / 8);
  return Term::small(static_cast<int64_t>(*length));
}

}  // namespace

BuiltinFunction find_match_function(Term name, size_t arity) {
  if (arity > 3 || !is_function_name(name)) return nullptr;
  if (name.same_word("length"_atom) && arity == 1) return length_at_once;
  if (name.same_word("is_record"_atom) && arity != 3) return nullptr;
  const Builtin* builtin = export_of("erlang"_atom, name, arity).builtin;
  return builtin ? builtin->function : nullptr;
}

Matcher::Matcher(Context& context, const MatchSpec& spec, Results results)
    : context_(context),
      spec_(spec),
      keeps_(results == Results::kept),
      workspace_(room_.push_uninitialised(spec.registers + spec.operations.size()).data()) {
  workspace_[0] = Term::from_pointer(&object_);
}

[[gnu::always_inline]] inline bool Matcher::passes(std::span<const HeadTest> tests) {
  Term* const registers = workspace_;
  for (const HeadTest& test : tests) {
    const Term term = registers[test.parent].as_pointer<Term>()[test.offset];
    Term& target = registers[test.target];
    switch (test.type) {
      case HeadTest::Type::bind: target = term; break;
      case HeadTest::Type::repeat:
        if (!same(term, target)) return false;
        break;
      case HeadTest::Type::constant:
        if (!same(term, test.operand)) return false;
        break;
      case HeadTest::Type::tuple:
        if (!term.is_object() || !term.words()->same_word(test.operand)) return false;
        target = Term::from_pointer(term.words());
        break;
      case HeadTest::Type::cons:
        if (!term.is_cons()) return false;
        target = Term::from_pointer(term.cell());
        break;
      case HeadTest::Type::map:
        if (!term.is_map()) return false;
        break;
      case HeadTest::Type::map_value: {
        Term& value = registers[test.target + 1];
        value = map_get(term, test.operand);
        if (value.is_none()) return false;
        target = Term::from_pointer(&value);
        break;
      }
    }
  }
  return true;
}

// An error makes a guard fail. In the body, the call that failed has the value 'EXIT'.
[[gnu::always_inline]] inline Term Matcher::evaluate(uint32_t begin, const MatchClause& clause, const Row* row) {
  Heap& heap = context_.heap;
  Term* top = workspace_ + spec_.registers - 1;
  const auto pop = [&top](size_t count) {
    top -= count;
    return std::span<const Term>(top + 1, count);
  };
  const auto push = [&top](Term term) { *++top = term; };
  const Operation* const operations = spec_.operations.begin();
  for (uint32_t next = begin, end = clause.body_end; next < end;) {
    const bool in_guard = next < clause.guards_end;
    const Operation& operation = operations[next++];
    switch (operation.type) {
      case Operation::Type::constant: push(operation.operand); break;
      case Operation::Type::variable: push(workspace_[operation.number]); break;
      case Operation::Type::object: push(object_); break;
      case Operation::Type::keep_object: push(keeps_ && row ? row->copy_to(heap) : object_); break;
      case Operation::Type::keep:
        if (keeps_ && !top->is_immediate()) *top = copy_term(heap, *top);
        break;
      case Operation::Type::tuple: push(heap.tuple_of(pop(operation.number))); break;
      case Operation::Type::list: {
        const Term tail = pop(1)[0];
        push(heap.list_of(pop(operation.number - 1), tail));
        break;
      }
      case Operation::Type::map: push(map_from_pairs(heap, pop(operation.number))); break;
      case Operation::Type::call: {
        const Result result = operation.function(context_, pop(operation.number).data());
        if (!result.ok() && in_guard) return Term::none();
        push(result.ok() ? result.value() : "EXIT"_atom);
        break;
      }
      case Operation::Type::compare: {
        const int order = compare(top[-1], top[0]);
        *--top = Term::boolean((operation.number & (order < 0 ? kLess : order == 0 ? kEqual : kGreater)) != 0);
        break;
      }
      case Operation::Type::leave_if:
        if (!top->is_boolean()) {
          if (in_guard) return Term::none();
          *top = "EXIT"_atom;
        } else if (!top->same_word(operation.operand)) {
          --top;
          break;
        }
        next = spec_.labels.begin()[operation.number];
        break;
      case Operation::Type::require:
        if (!pop(1)[0].is_true()) return Term::none();
        break;
    }
  }
  return *top;
}

Term Matcher::run(Term object, const Row* row) {
  object_ = object;
  uint32_t first_test = 0;
  uint32_t first_operation = 0;
  for (const MatchClause& clause : spec_.clauses) {
    if (passes({spec_.tests.begin() + first_test, clause.tests_end - first_test})) {
      const Term value = evaluate(first_operation, clause, row);
      if (!value.is_none()) return value;
    }
    first_test = clause.tests_end;
    first_operation = clause.body_end;
  }
  return Term::none();
}

}  // namespace clause::ets
