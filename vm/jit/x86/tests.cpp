// Tests and switches.
#include <algorithm>
#include <map>

#include "vm/data/compare.h"
#include "vm/jit/x86/emitter.h"

namespace clause::jit::x86 {
namespace {

struct ObjectKinds {
  Kinds kinds;
  Kind first, last;
};

// In an order in which the first that covers what is wanted covers nothing else.
constexpr ObjectKinds kObjectKinds[] = {
    {kTuple, Kind::tuple, Kind::tuple},
    {kFun, Kind::fun, Kind::fun},
    {kMap, Kind::flat_map, Kind::hash_map},
    {kRecord, Kind::record, Kind::record},
    {kPid, Kind::external_pid, Kind::external_pid},
    {kPort, Kind::external_port, Kind::external_port},
    {kReference, Kind::external_reference, Kind::resource},
    {kBitstring, Kind::slice, Kind::heap_bits},
    {kBig, Kind::big, Kind::big},
    {kFloat, Kind::floating, Kind::floating},
    {kBig | kFloat, Kind::big, Kind::floating},
};

// Each gives zero for equal terms.
int differ_exactly(Term left, Term right) { return same_slow(left, right) ? 0 : 1; }
int differ(Term left, Term right) { return equal(left, right) ? 0 : 1; }

}  // namespace

void Emitter::conclude(CondCode holds, const Outcomes& outcomes) {
  outcomes.falls_on_yes ? a_.j(negateCond(holds), outcomes.no) : a_.j(holds, outcomes.yes);
}

void Emitter::emit_test(const Node& node) {
  const Label next = a_.newLabel();
  const Outcomes outcomes = node.leaves_if ? Outcomes{exit_, next, false} : Outcomes{next, exit_, true};
  switch (node.condition) {
    case Condition::OfKinds: test_kinds(node, outcomes); break;
    case Condition::HasKind:
    case Condition::TupleOf:
    case Condition::FunOf: test_shape(node, outcomes); break;
    case Condition::SameWord: conclude(compare_words(CondCode::kE), outcomes); break;
    case Condition::Same: test_same(outcomes); break;
    case Condition::Equal:
    case Condition::Less: test_order(node, outcomes); break;
    case Condition::Below: conclude(compare_words(CondCode::kB), outcomes); break;
    case Condition::AnyBits:
      a_.test(input(0, rcx), node.immediate);
      conclude(CondCode::kNZ, outcomes);
      break;
    case Condition::IsMark:
      a_.cmp(input(0, rcx).r8(), Term::kMarkByte);
      conclude(CondCode::kE, outcomes);
      break;
    case Condition::FloatLess: {
      const Xmm left = float_input(0, xmm14);
      a_.vucomisd(left, float_input(1, xmm15));
      conclude(CondCode::kB, outcomes);
      break;
    }
    case Condition::Finite: {
      const Xmm number = float_input(0, xmm14);
      a_.vsubsd(xmm15, number, number);  // not a number, unless it was finite
      a_.vucomisd(xmm15, xmm15);
      conclude(CondCode::kNP, outcomes);
      break;
    }
    case Condition::FlagSet:
      a_.mov(rax, node.immediate);
      a_.cmp(byte_ptr(rax), 0);
      conclude(CondCode::kNE, outcomes);
      break;
    case Condition::Exhausted:
      a_.test(kReductions, kReductions);
      conclude(CondCode::kLE, outcomes);
      break;
  }
  a_.bind(next);
}

void Emitter::require_object(const Gp& value, Label otherwise) {
  if (within(node_->known[0], kObject)) return;
  test_tag(value, Term::kObjectTag);
  a_.jnz(otherwise);
}

CondCode Emitter::test_kind_range(const Gp& object, Kind first, Kind last) {
  if (first == last) {
    a_.cmp(kind_of(object), kind_byte(first));
    return CondCode::kE;
  }
  a_.movzx(eax, kind_of(object));
  a_.sub(eax, kind_byte(first));
  a_.cmp(eax, kind_byte(last) - kind_byte(first));
  return CondCode::kBE;
}

CondCode Emitter::test_immediate_kind(const Gp& value, Kinds kind) {
  switch (kind) {
    case kSmall: test_tag(value, Term::kSmallTag); break;
    case kFloat: test_tag(value, Term::kFloatTag); break;
    case kOtherAtom: test_tag(value, Term::kAtomTag); break;
    case kNil: a_.cmp(value, Term::nil().bits()); break;
    case kPid: a_.cmp(value.r8(), Term::kPidByte); break;
    case kPort: a_.cmp(value.r8(), Term::kPortByte); break;
    case kCons:
      if (!within(node_->known[0], kCons | kNil)) {
        test_tag(value, Term::kConsTag);
        break;
      }
      a_.cmp(value, Term::nil().bits());
      return CondCode::kNE;
    default:
      a_.mov(rax, value);
      a_.or_(rax, Term::boolean(true).bits() ^ Term::boolean(false).bits());
      a_.cmp(rax, Term::boolean(true).bits());
  }
  return CondCode::kE;
}

void Emitter::test_kinds(const Node& node, const Outcomes& outcomes) {
  const Gp value = input(0, rcx);
  const auto asked = static_cast<Kinds>(node.immediate);
  const Kinds wanted = asked & node.known[0];
  const Kinds as_objects = wanted & (kObject | kFloat | kPid | kPort);
  std::vector<Kinds> immediates;
  for (const Kinds kind : {kSmall, kFloat, kCons, kNil, kPid, kPort}) {
    if ((wanted & kind) != 0) immediates.push_back(kind);
  }
  if ((wanted & kAtom) != 0) immediates.push_back((asked & kOtherAtom) != 0 ? kOtherAtom : kBoolean);

  const auto test_from = [&](size_t first, const Outcomes& ends) {
    for (size_t index = first; index < immediates.size(); ++index) {
      const CondCode holds = test_immediate_kind(value, immediates[index]);
      if (index + 1 == immediates.size() && as_objects == 0) return conclude(holds, ends);
      a_.j(holds, ends.yes);
    }
    const ObjectKinds* range = std::find_if(std::begin(kObjectKinds), std::end(kObjectKinds),
                                            [&](const ObjectKinds& row) { return within(as_objects, row.kinds); });
    require_object(value, ends.no);
    conclude(test_kind_range(value, range->first, range->last), ends);
  };
  if (!outcomes.falls_on_yes || immediates.empty() || as_objects == 0) return test_from(0, outcomes);
  // The immediate form is by far the commonest, and passes without a jump.
  const Label rest = a_.newLabel();
  a_.j(negateCond(test_immediate_kind(value, immediates[0])), rest);
  in_stubs(rest, [&] {
    test_from(1, {outcomes.yes, outcomes.no, false});
    a_.jmp(outcomes.no);
  });
}

void Emitter::test_shape(const Node& node, const Outcomes& outcomes) {
  const Gp value = input(0, rcx);
  require_object(value, outcomes.no);
  if (node.condition == Condition::HasKind) {
    a_.cmp(kind_of(value), kind_byte(static_cast<Kind>(node.immediate)));
  } else if (node.condition == Condition::FunOf) {
    a_.movzx(eax, word_ptr(value, static_cast<int32_t>(offset_of_word(0))));
    a_.cmp(eax, Term::header(Kind::fun, 0, static_cast<uint8_t>(node.immediate)).bits());
  } else {
    compare(word_of(value, 0),
            static_cast<int64_t>(Term::header(Kind::tuple, static_cast<size_t>(node.immediate)).bits()));
    if (node.inputs.size() > 1) {
      a_.jne(outcomes.no);
      compare(word_of(value, 1), constant(1));
    }
  }
  conclude(CondCode::kE, outcomes);
}

// Gives the condition as it reads for the order in which the two were compared.
CondCode Emitter::compare_words(CondCode holds) {
  const size_t first = is_constant(0) ? 1 : 0;
  const Gp left = input(first, rcx);
  a_.emit(Inst::kIdCmp, left, operand(1 - first, rdx));
  return first == 0 ? holds : reverseCond(holds);
}

void Emitter::test_same(const Outcomes& outcomes) {
  const Gp left = input(0, rcx);
  const Gp right = input(1, rdx);
  a_.cmp(left, right);
  a_.je(outcomes.yes);
  // Different words are the same term only if both point to the same sort of thing.
  a_.lea(eax, ptr(left, -1));
  a_.test(al, 6);
  a_.jnz(outcomes.no);
  a_.mov(eax, left.r32());
  a_.xor_(eax, right.r32());
  a_.test(al, Term::kTagMask);
  a_.jnz(outcomes.no);
  call_leaf(reinterpret_cast<const void*>(&differ_exactly));
  a_.test(eax, eax);
  conclude(CondCode::kE, outcomes);
}

void Emitter::test_order(const Node& node, const Outcomes& outcomes) {
  const bool is_less = node.condition == Condition::Less;
  const CondCode holds = is_less ? CondCode::kL : CondCode::kE;
  const auto in_general = [&](const Outcomes& ends) {
    call_leaf(reinterpret_cast<const void*>(is_less ? &compare_slow : &differ));
    a_.test(eax, eax);
    conclude(holds, ends);
  };
  if ((node.known[0] & node.known[1] & kSmall) == 0) return in_general(outcomes);
  const Label slow = a_.newLabel();
  require_smalls(slow);
  conclude(compare_words(holds), outcomes);
  if (within(node.known[0] | node.known[1], kSmall)) return;
  in_stubs(slow, [&] {
    in_general({outcomes.yes, outcomes.no, false});
    a_.jmp(outcomes.no);
  });
}

void Emitter::emit_switch(const Node& node) {
  std::map<const Edge*, Label> labels;
  std::vector<std::pair<int64_t, Label>> cases;
  for (const Case& item : node.cases) {
    const auto [entry, is_new] = labels.try_emplace(item.edge);
    if (is_new) entry->second = label_for(*item.edge);
    cases.emplace_back(static_cast<int64_t>(item.word), entry->second);
  }
  std::stable_sort(cases.begin(), cases.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  Gp value = input(0, rcx);
  if (node.immediate != 0) {
    a_.mov(rcx, word_of(value, 0));
    value = rcx;
  }
  search(value, cases, exit_);
}

// Recurses only by halves.
void Emitter::search(const Gp& value, std::span<const std::pair<int64_t, Label>> cases, Label otherwise) {
  constexpr size_t kMostInTurn = 4, kFewestInTable = 5, kSparsestTable = 8;
  const int64_t lowest = cases.front().first;
  const uint64_t span = (static_cast<uint64_t>(cases.back().first) - static_cast<uint64_t>(lowest)) >> Term::kTagBits;
  const bool has_one_tag = std::all_of(cases.begin(), cases.end(), [&](const auto& item) {
    return ((item.first ^ lowest) & static_cast<int64_t>(Term::kTagMask)) == 0;
  });
  if (cases.size() >= kFewestInTable && has_one_tag && span < kSparsestTable * cases.size() &&
      std::abs(lowest / 2) < INT32_MAX / 2) {
    const Label table = a_.newLabel();
    a_.lea(rax, ptr(value, static_cast<int32_t>(-lowest)));
    a_.ror(rax, Term::kTagBits);  // any other tag makes it huge
    a_.cmp(rax, span);
    a_.ja(otherwise);
    a_.lea(rdx, ptr(table));
    a_.movsxd(rax, dword_ptr(rdx, rax, 2));
    a_.add(rax, rdx);
    a_.jmp(rax);
    std::vector<Label> targets(span + 1, otherwise);
    for (const auto& [word, label] : cases) targets[static_cast<size_t>(word - lowest) >> Term::kTagBits] = label;
    in_stubs(table, [&] {
      for (const Label& target : targets) a_.embedLabelDelta(target, table, sizeof(int32_t));
    });
  } else if (cases.size() <= kMostInTurn) {
    for (const auto& [word, label] : cases) {
      compare(value, word);
      a_.je(label);
    }
    a_.jmp(otherwise);
  } else {
    const size_t middle = cases.size() / 2;
    const Label upper = a_.newLabel();
    compare(value, cases[middle].first);
    a_.je(cases[middle].second);
    a_.jg(upper);
    search(value, cases.first(middle), otherwise);
    a_.bind(upper);
    search(value, cases.subspan(middle + 1), otherwise);
  }
}

}  // namespace clause::jit::x86
