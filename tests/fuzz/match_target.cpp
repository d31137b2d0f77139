// tests/fuzz/match_target.cpp: the target for match specifications.
#include <algorithm>
#include <string>

#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"
#include "vm/context/machine.h"
#include "vm/data/bitstrings.h"
#include "vm/data/compare.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/ets/key_order.h"
#include "vm/ets/match_spec.h"
#include "vm/ets/scan_plan.h"

namespace clause::fuzz {
namespace {

// Makes terms by reading choices; past the end of the input, every choice is the first.
class Grammar {
public:
  Grammar(Heap& heap, bytecode::Bytes choices) : heap_(heap), choices_(choices) {}

  Term specification() {
    ListBuilder clauses(heap_);
    for (size_t count = 1 + choose(3); count > 0; --count) {
      const Term head = choose(2) == 0 ? heap_.tuple("$1"_atom, "$2"_atom) : term(kDeepest);
      const Term guards = choose(2) == 0 ? Term::nil() : heap_.list(term(kDeepest));
      clauses.push(choose(32) == 1 ? head : heap_.tuple(head, guards, heap_.list(term(kDeepest))));
    }
    return clauses.finish();
  }

  Term object() {
    const Term key = term(2);
    return heap_.tuple(key, term(2));
  }

private:
  static constexpr int kDeepest = 4;

  size_t choose(size_t count) { return next_ < choices_.size() ? choices_[next_++] % count : 0; }

  Term one_of(std::initializer_list<const char*> names) { return intern(names.begin()[choose(names.size())]); }

  Term leaf() {
    switch (choose(8)) {
      case 1: return Term::small(static_cast<int64_t>(choose(8)) - 2);
      case 2: return one_of({"true", "false", "_", "$_", "$$", "$0", "$100000000", "$100000001", "self"});
      case 3: return choose(2) == 0 ? heap_.floating(1e300) : make_unsigned(heap_, UINT64_MAX);
      case 4: return choose(2) == 0 ? Term::nil() : make_binary(heap_, std::string(choose(100), 'x'));
      default: return one_of({"$1", "$2"});
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than kDeepest.
  Term term(int depth) {
    const size_t shape = depth == 0 ? 0 : choose(13);
    if (shape < 3) return leaf();
    const Term first = term(depth - 1);
    if (shape == 3) return heap_.tuple(choose(2) == 0 ? heap_.tuple(first) : first);
    if (shape < 6) {
      return heap_.tuple(one_of({"const",        "not",        "abs",      "hd",           "tl",         "length",
                                 "size",         "round",      "float",    "bnot",         "-",          "is_map",
                                 "map_size",     "byte_size",  "node",     "andalso",      "or",         "bit_size",
                                 "ceil",         "floor",      "trunc",    "tuple_size",   "is_atom",    "is_binary",
                                 "is_bitstring", "is_boolean", "is_float", "is_function",  "is_integer", "is_list",
                                 "is_number",    "is_pid",     "is_port",  "is_reference", "is_tuple",   "+"}),
                         first);
    }
    const Term second = term(depth - 1);
    switch (shape) {
      case 6: return heap_.cons(first, second);
      case 7: return make_map(heap_, first, second);
      case 12: return heap_.tuple(first, second);
      case 8: return heap_.tuple(one_of({"is_record", "binary_part", "orelse", "and"}), first, second, leaf());
      default:
        return heap_.tuple(one_of({"andalso",     "orelse", "xor", "element", "map_get",    "is_map_key", "+",   "*",
                                   "div",         "rem",    "bsl", "band",    "<",          "==",         "=/=", "max",
                                   "binary_part", "-",      "/",   "bsr",     "bor",        "bxor",       ">",   ">=",
                                   "=<",          "/=",     "=:=", "min",     "is_function"}),
                           first, second);
    }
  }

  Heap& heap_;
  bytecode::Bytes choices_;
  size_t next_ = 0;
};

struct LoneContext final : Context {
  LoneContext() {
    static Machine only_machine;
    machine = &only_machine;
  }
  void visit_roots(RootVisitor& /*visitor*/) override {}
  bool survives_collection() override { return true; }
  NurseryBounds nursery_bounds() const override { return {}; }
};

// Whether a scan that follows the plan comes to the key.
bool is_visited(const ets::ScanPlan& plan, Term key) {
  if (plan.by_keys) return std::ranges::any_of(plan.keys, [&](Term planned) { return equal(planned, key); });
  return (plan.lowest.is_none() || ets::compare_with_range(key, plan.lowest) >= 0) &&
         (plan.highest.is_none() || ets::compare_with_range(key, plan.highest) <= 0);
}

}  // namespace

bool match_spec(bytecode::Bytes input) {
  LoneContext context;
  Grammar grammar(context.heap, input);
  const ets::MatchSpec spec(grammar.specification());
  if (!spec.error.empty()) return false;
  ets::keeps_keys(spec, 0);
  for (const bool kept : {true, false}) {
    const Term object = grammar.object();
    const Term result =
        ets::Matcher(context, spec, kept ? ets::Matcher::Results::kept : ets::Matcher::Results::borrowed).run(object);
    if (result.is_none()) continue;
    check_term(context.heap, result);
    for (const bool ordered : {true, false}) {
      require(is_visited(ets::ScanPlan(spec, 0, ordered), Tuple(object)[0]),
              "a scan passes over no object that matches");
    }
  }
  return true;
}

}  // namespace clause::fuzz
