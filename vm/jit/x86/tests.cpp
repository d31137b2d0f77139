// vm/jit/x86/tests.cpp: tests and switches.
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

// The last jump of a test, to whichever outcome does not come next.
void Emitter::conclude(CondCode holds, const Outcomes& outcomes) {
  asm_.j(outcomes.falls_on_yes ? negateCond(holds) : holds, outcomes.falls_on_yes ? outcomes.no : outcomes.yes);
}

void Emitter::emit_test(const Node& node) {
  const Label next = asm_.newLabel();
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
      asm_.test(input(0, rcx), node.immediate);
      conclude(CondCode::kNZ, outcomes);
      break;
    case Condition::IsMark:
      asm_.cmp(input(0, rcx).r8(), Term::kMarkByte);
      conclude(CondCode::kE, outcomes);
      break;
    case Condition::FloatLess: {
      const Xmm left = float_input(0, xmm14);
      asm_.vucomisd(left, float_input(1, xmm15));
      conclude(CondCode::kB, outcomes);
      break;
    }
    case Condition::Finite: {
      const Xmm number = float_input(0, xmm14);
      asm_.vsubsd(xmm15, number, number);  // not a number, unless it was finite
      asm_.vucomisd(xmm15, xmm15);
      conclude(CondCode::kNP, outcomes);
      break;
    }
    case Condition::FlagSet:
      asm_.mov(rax, node.immediate);
      asm_.cmp(byte_ptr(rax), 0);
      conclude(CondCode::kNE, outcomes);
      break;
    case Condition::Exhausted:
      asm_.test(kReductions, kReductions);
      conclude(CondCode::kLE, outcomes);
      break;
  }
  asm_.bind(next);
}

void Emitter::require_object(const Gp& value, Label otherwise) {
  if (within(node_->known[0], kObject)) return;
  test_tag(value, Term::kObjectTag);
  asm_.jnz(otherwise);
}

CondCode Emitter::test_kind_range(const Gp& object, Kind first, Kind last) {
  if (first == last) {
    asm_.cmp(kind_of(object), kind_byte(first));
    return CondCode::kE;
  }
  asm_.movzx(eax, kind_of(object));
  asm_.sub(eax, kind_byte(first));
  asm_.cmp(eax, kind_byte(last) - kind_byte(first));
  return CondCode::kBE;
}

// Sets the flags, and gives the condition under which the value is of the kind. kOtherAtom stands for any atom.
CondCode Emitter::test_immediate_kind(const Gp& value, Kinds kind) {
  switch (kind) {
    case kSmall: test_tag(value, Term::kSmallTag); break;
    case kFloat: test_tag(value, Term::kFloatTag); break;
    case kOtherAtom: test_tag(value, Term::kAtomTag); break;
    case kNil: asm_.cmp(value, Term::nil().bits()); break;
    case kPid: asm_.cmp(value.r8(), Term::kPidByte); break;
    case kPort: asm_.cmp(value.r8(), Term::kPortByte); break;
    case kCons:
      if (!within(node_->known[0], kCons | kNil)) {
        test_tag(value, Term::kConsTag);
        break;
      }
      asm_.cmp(value, Term::nil().bits());
      return CondCode::kNE;
    default:  // kBoolean, whose two atoms differ in one bit
      asm_.mov(rax, value);
      asm_.or_(rax, Term::boolean(true).bits() ^ Term::boolean(false).bits());
      asm_.cmp(rax, Term::boolean(true).bits());
  }
  return CondCode::kE;
}

// Tests for each immediate form that the value may have, and then for one range of objects.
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
      asm_.j(holds, ends.yes);
    }
    const ObjectKinds* range = std::find_if(std::begin(kObjectKinds), std::end(kObjectKinds),
                                            [&](const ObjectKinds& row) { return within(as_objects, row.kinds); });
    require_object(value, ends.no);
    conclude(test_kind_range(value, range->first, range->last), ends);
  };
  if (!outcomes.falls_on_yes || immediates.empty() || as_objects == 0) return test_from(0, outcomes);
  // The immediate form is by far the commonest, and passes without a jump.
  const Label rest = asm_.newLabel();
  asm_.j(negateCond(test_immediate_kind(value, immediates[0])), rest);
  in_stubs(rest, [&] {
    test_from(1, {outcomes.yes, outcomes.no, false});
    asm_.jmp(outcomes.no);
  });
}

void Emitter::test_shape(const Node& node, const Outcomes& outcomes) {
  const Gp value = input(0, rcx);
  require_object(value, outcomes.no);
  if (node.condition == Condition::HasKind) {
    asm_.cmp(kind_of(value), kind_byte(static_cast<Kind>(node.immediate)));
  } else if (node.condition == Condition::FunOf) {
    asm_.movzx(eax, word_ptr(value, static_cast<int32_t>(offset_of_word(0))));
    asm_.cmp(eax, Term::header(Kind::fun, 0, static_cast<uint8_t>(node.immediate)).bits());
  } else {
    compare(word_of(value, 0),
            static_cast<int64_t>(Term::header(Kind::tuple, static_cast<size_t>(node.immediate)).bits()));
    if (node.inputs.size() > 1) {
      asm_.jne(outcomes.no);
      compare(word_of(value, 1), constant(1));
    }
  }
  conclude(CondCode::kE, outcomes);
}

// Gives the condition as it reads for the order in which the two were compared.
CondCode Emitter::compare_words(CondCode holds) {
  const size_t first = is_constant(0) ? 1 : 0;
  const Gp left = input(first, rcx);
  asm_.emit(Inst::kIdCmp, left, operand(1 - first, rdx));
  return first == 0 ? holds : reverseCond(holds);
}

void Emitter::test_same(const Outcomes& outcomes) {
  const Gp left = input(0, rcx);
  const Gp right = input(1, rdx);
  asm_.cmp(left, right);
  asm_.je(outcomes.yes);
  // Different words are the same term only if both point to the same sort of thing.
  asm_.lea(eax, ptr(left, -1));  // as Term::is_immediate()
  asm_.test(al, 6);
  asm_.jnz(outcomes.no);
  asm_.mov(eax, left.r32());
  asm_.xor_(eax, right.r32());
  asm_.test(al, Term::kTagMask);
  asm_.jnz(outcomes.no);
  call_leaf(reinterpret_cast<const void*>(&differ_exactly));
  asm_.test(eax, eax);
  conclude(CondCode::kE, outcomes);
}

void Emitter::test_order(const Node& node, const Outcomes& outcomes) {
  const bool is_less = node.condition == Condition::Less;
  const CondCode holds = is_less ? CondCode::kL : CondCode::kE;
  const auto in_general = [&](const Outcomes& ends) {
    call_leaf(reinterpret_cast<const void*>(is_less ? &compare_slow : &differ));
    asm_.test(eax, eax);
    conclude(holds, ends);
  };
  if ((node.known[0] & node.known[1] & kSmall) == 0) return in_general(outcomes);
  const Label slow = asm_.newLabel();
  require_smalls(slow);
  conclude(compare_words(holds), outcomes);
  if (within(node.known[0] | node.known[1], kSmall)) return;
  in_stubs(slow, [&] {
    in_general({outcomes.yes, outcomes.no, false});
    asm_.jmp(outcomes.no);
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
  std::ranges::stable_sort(cases, {}, [](const auto& item) { return item.first; });
  Gp value = input(0, rcx);
  if (node.immediate != 0) {
    asm_.mov(rcx, word_of(value, 0));
    value = rcx;
  }
  search(value, cases, exit_);
}

// Recurses only by halves.
void Emitter::search(const Gp& value, Cases cases, Label otherwise) {
  constexpr size_t kMostInTurn = 4;
  if (cases.size() <= kMostInTurn) {
    for (const auto& [word, label] : cases) {
      compare(value, word);
      asm_.je(label);
    }
    asm_.jmp(otherwise);
    return;
  }
  if (try_jump_table(value, cases, otherwise)) return;
  const size_t middle = cases.size() / 2;
  const Label upper = asm_.newLabel();
  compare(value, cases[middle].first);
  asm_.je(cases[middle].second);
  asm_.jg(upper);
  search(value, cases.first(middle), otherwise);
  asm_.bind(upper);
  search(value, cases.subspan(middle + 1), otherwise);
}

// Gives false, having emitted nothing, unless the words have one tag and lie close together.
bool Emitter::try_jump_table(const Gp& value, Cases cases, Label otherwise) {
  constexpr size_t kMostEntriesPerCase = 8;
  const int64_t lowest = cases.front().first;
  const auto distance = [&](int64_t word) { return static_cast<uint64_t>(word) - static_cast<uint64_t>(lowest); };
  const auto has_other_tag = [&](const auto& item) { return (distance(item.first) & Term::kTagMask) != 0; };
  const uint64_t last_entry = distance(cases.back().first) >> Term::kTagBits;
  const bool fits_displacement = std::abs(lowest / 2) < INT32_MAX / 2;
  if (last_entry >= kMostEntriesPerCase * cases.size() || !fits_displacement) return false;
  if (std::ranges::any_of(cases, has_other_tag)) return false;

  const Label table = asm_.newLabel();
  asm_.lea(rax, ptr(value, static_cast<int32_t>(-lowest)));
  asm_.ror(rax, Term::kTagBits);  // any other tag makes it huge
  asm_.cmp(rax, last_entry);
  asm_.ja(otherwise);
  // Each entry is four bytes: its label's distance from the table.
  asm_.lea(rdx, ptr(table));
  asm_.movsxd(rax, dword_ptr(rdx, rax, 2));
  asm_.add(rax, rdx);
  asm_.jmp(rax);
  std::vector<Label> targets(last_entry + 1, otherwise);
  for (const auto& [word, label] : cases) targets[distance(word) >> Term::kTagBits] = label;
  in_stubs(table, [&] {
    for (const Label& target : targets) asm_.embedLabelDelta(target, table, sizeof(int32_t));
  });
  return true;
}

}  // namespace clause::jit::x86
