// vm/jit/emit/tests.cpp: tests of types, comparisons, and flags.
#include "vm/data/compare.h"
#include "vm/jit/emit/emitter.h"

namespace clause::jit {
namespace {

// Where a test goes.
struct Outcomes {
  // The last branch goes to whichever outcome does not come next, if its truth is that outcome's.
  bool last_truth() const { return !falls_on_yes; }
  Label last_target() const { return falls_on_yes ? no : yes; }

  Label yes, no;
  bool falls_on_yes;
};

// For a test that takes several branches.
template <class Write>
void with_outcomes(Emitter& emitter, Write write) {
  const Label next = emitter.code.make_label();
  write(emitter.node().leaves_if ? Outcomes{emitter.failure(), next, false} : Outcomes{next, emitter.failure(), true});
  emitter.code.bind(next);
}

// A slow path, which ends with neither outcome next.
template <class Write>
void out_of_line(Emitter& emitter, Label start, const Outcomes& outcomes, Write write) {
  emitter.out_of_line(start, [&] {
    write(Outcomes{outcomes.yes, outcomes.no, false});
    emitter.code.jump(outcomes.no);
  });
}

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

void require_object(Emitter& emitter, const Typed& value, Label otherwise) {
  if (!within(value.kinds, kObject))
    branch_on_tag(emitter.code, false, Emitter::in(value.node), Term::kObjectTag, otherwise);
}

void test_object_kinds(Emitter& emitter, const Typed& value, Kinds wanted, const Outcomes& outcomes) {
  Assembler& code = emitter.code;
  const Register object = Emitter::in(value.node);
  const auto [kinds, first, last] =
      *std::ranges::find_if(kObjectKinds, [&](const ObjectKinds& row) { return within(wanted, row.kinds); });
  require_object(emitter, value, outcomes.no);
  if (first == last) return branch_on_kind(code, outcomes.last_truth(), object, first, outcomes.last_target());
  code.load(emitter.scratch, word_of(object, 0), Width::bits8);
  code.operate(Alu::subtract, emitter.scratch, emitter.scratch, kind_byte(first));
  code.branch(unless(outcomes.last_truth(), Condition::not_above), emitter.scratch, kind_byte(last) - kind_byte(first),
              outcomes.last_target());
}

// kOtherAtom stands for any atom.
void branch_on_immediate(Emitter& emitter, bool truth, const Typed& tested, Kinds kind, Label to) {
  Assembler& code = emitter.code;
  const Register value = Emitter::in(tested.node);
  switch (kind) {
    case kSmall: return branch_on_tag(code, truth, value, Term::kSmallTag, to);
    case kFloat: return branch_on_tag(code, truth, value, Term::kFloatTag, to);
    case kOtherAtom: return branch_on_tag(code, truth, value, Term::kAtomTag, to);
    case kNil: return code.branch(unless(truth, Condition::equal), value, Term::nil(), to);
    case kPid: return code.branch_on_low_byte(truth, value, Term::kPidByte, to);
    case kPort: return code.branch_on_low_byte(truth, value, Term::kPortByte, to);
    case kCons:
      if (!within(tested.kinds, kCons | kNil)) return branch_on_tag(code, truth, value, Term::kConsTag, to);
      return code.branch(unless(truth, Condition::not_equal), value, Term::nil(), to);
    default:  // kBoolean, whose two atoms differ in one bit
      code.operate(Alu::bit_or, emitter.scratch, value, Term::boolean(true).bits() ^ Term::boolean(false).bits());
      code.branch(unless(truth, Condition::equal), emitter.scratch, Term::boolean(true), to);
  }
}

void compare_words(Emitter& emitter, const op::Compare& test, Condition holds, const Outcomes& outcomes) {
  emitter.code.branch(unless(outcomes.last_truth(), holds), Emitter::in(test.left.node),
                      Emitter::operand(test.right.node), outcomes.last_target());
}

// A C++ function that gives a bool or an int leaves the rest of its register undefined.
void test_result(Emitter& emitter, uint64_t bit, const Outcomes& outcomes) {
  emitter.code.branch_on_bits(outcomes.last_truth(), emitter.scratch, bit, outcomes.last_target());
}

// Different words are the same term only if both point to the same sort of thing.
void test_same(Emitter& emitter, const op::Compare& test, const Outcomes& outcomes) {
  Assembler& code = emitter.code;
  const Register left = Emitter::in(test.left.node);
  const Operand right = Emitter::operand(test.right.node);
  if (!right.in_register && test.right.node->constant().is_immediate())
    return compare_words(emitter, test, Condition::equal, outcomes);
  const Label both_point = code.make_label();
  code.branch(Condition::equal, left, right, outcomes.yes);
  if (right.in_register) {
    code.branch_on_difference(true, left, Term::kConsTag, 6, both_point);  // as Term::is_immediate()
  } else {
    branch_on_tag(code, true, left, test.right.node->constant().tag(), both_point);
  }
  if (outcomes.falls_on_yes) code.jump(outcomes.no);
  out_of_line(emitter, both_point, outcomes, [&](const Outcomes& ends) {
    if (right.in_register) {
      code.operate(Alu::bit_xor, emitter.scratch, left, right);
      code.branch_on_bits(true, emitter.scratch, Term::kTagMask, ends.no);
    }
    emitter.call_plain(same_slow, {test.left.node, test.right.node});
    test_result(emitter, 1, ends);
  });
}

// For == and <.
void test_order(Emitter& emitter, const op::Compare& test, const Outcomes& outcomes) {
  const bool is_less = test.relation == op::Compare::Relation::less;
  const auto in_general = [&](const Outcomes& ends) {
    const Node* first = test.is_reversed ? test.right.node : test.left.node;
    const Node* second = test.is_reversed ? test.left.node : test.right.node;
    emitter.call_plain(is_less ? NativeFunction(compare_slow) : NativeFunction(equal), {first, second});
    test_result(emitter, is_less ? uint64_t{1} << 31 : 1, ends);
  };
  if ((test.left.kinds & test.right.kinds & kSmall) == 0) return in_general(outcomes);
  const bool are_small = within(test.left.kinds | test.right.kinds, kSmall);
  const Label slow = are_small ? Label() : emitter.code.make_label();
  require_smalls(emitter, test.left, test.right, slow);
  compare_words(emitter, test,
                !is_less           ? Condition::equal
                : test.is_reversed ? Condition::greater
                                   : Condition::less,
                outcomes);
  if (!are_small) out_of_line(emitter, slow, outcomes, in_general);
}

}  // namespace

// Tests for each immediate form that the value may have, and then for one range of objects.
void emit(Emitter& emitter, const op::HasKinds& test) {
  const Kinds wanted = test.wanted & test.value.kinds;
  const Kinds as_objects = wanted & (kObject | kFloat | kPid | kPort);
  Kinds immediates[7];
  size_t count = 0;
  for (const Kinds kind : {kSmall, kFloat, kCons, kNil, kPid, kPort}) {
    if ((wanted & kind) != 0) immediates[count++] = kind;
  }
  if ((wanted & kAtom) != 0) immediates[count++] = (test.wanted & kOtherAtom) != 0 ? kOtherAtom : kBoolean;
  if (count == 1 && as_objects == 0) {
    return branch_on_immediate(emitter, emitter.node().leaves_if, test.value, immediates[0], emitter.failure());
  }
  const auto test_from = [&](size_t first, const Outcomes& ends) {
    for (size_t index = first; index < count; ++index) {
      const bool is_last = index + 1 == count && as_objects == 0;
      branch_on_immediate(emitter, !is_last || ends.last_truth(), test.value, immediates[index],
                          is_last ? ends.last_target() : ends.yes);
    }
    if (as_objects != 0) test_object_kinds(emitter, test.value, as_objects, ends);
  };
  with_outcomes(emitter, [&](const Outcomes& outcomes) {
    if (!outcomes.falls_on_yes || count == 0 || as_objects == 0) return test_from(0, outcomes);
    // The immediate form is by far the commonest, and passes without a jump.
    const Label rest = emitter.code.make_label();
    branch_on_immediate(emitter, false, test.value, immediates[0], rest);
    out_of_line(emitter, rest, outcomes, [&](const Outcomes& ends) { test_from(1, ends); });
  });
}

void emit(Emitter& emitter, const op::HasHeader& test) {
  with_outcomes(emitter, [&](const Outcomes& outcomes) {
    const Register object = Emitter::in(test.value.node);
    const Condition last = unless(outcomes.last_truth(), Condition::equal);
    require_object(emitter, test.value, outcomes.no);
    if (test.first_word.is_none())
      return emitter.code.branch(last, word_of(object, 0), test.width, test.header, outcomes.last_target());
    emitter.code.branch(Condition::not_equal, word_of(object, 0), test.width, test.header, outcomes.no);
    emitter.code.branch(last, word_of(object, 1), Width::bits64, test.first_word, outcomes.last_target());
  });
}

void emit(Emitter& emitter, const op::HasWord& test) {
  emitter.code.branch(unless(emitter.node().leaves_if, Condition::equal), {Emitter::in(test.object), test.offset},
                      Width::bits64, test.word, emitter.failure());
}

void emit(Emitter& emitter, const op::Compare& test) {
  using enum op::Compare::Relation;
  with_outcomes(emitter, [&](const Outcomes& outcomes) {
    if (test.relation == same_word) return compare_words(emitter, test, Condition::equal, outcomes);
    if (test.relation == below)
      return compare_words(emitter, test, test.is_reversed ? Condition::above : Condition::below, outcomes);
    test.relation == same ? test_same(emitter, test, outcomes) : test_order(emitter, test, outcomes);
  });
}

void emit(Emitter& emitter, const op::Order& order) {
  Assembler& code = emitter.code;
  const auto in_general = [&] {
    emitter.call_plain(compare_slow, {order.left.node, order.right.node});
    code.operate(Alu::left, emitter.result(), emitter.scratch, 32);  // drops what is undefined, and leaves a small
  };
  if ((order.left.kinds & order.right.kinds & kSmall) == 0) return in_general();
  const Label slow = code.make_label();
  const Label done = code.make_label();
  require_smalls(emitter, order.left, order.right, slow);
  // Half of the difference cannot overflow. Its lowest bit lies in the tag, and is folded into the one above.
  code.operate(Alu::right, emitter.scratch, Emitter::in(order.left.node), 1);
  code.operate(Alu::right, emitter.other_scratch, Emitter::in(order.right.node), 1);
  code.operate(Alu::subtract, emitter.scratch, emitter.scratch, emitter.other_scratch);
  code.operate(Alu::bit_and, emitter.other_scratch, emitter.scratch, Term::kTagMask);
  code.operate(Alu::add, emitter.other_scratch, emitter.other_scratch, emitter.other_scratch);
  code.operate(Alu::bit_and, emitter.scratch, emitter.scratch, ~Term::kTagMask);
  code.operate(Alu::bit_or, emitter.result(), emitter.scratch, emitter.other_scratch);
  code.bind(done);
  emitter.out_of_line(slow, [&] {
    in_general();
    code.jump(done);
  });
}

void emit(Emitter& emitter, const op::AnyBits& test) {
  emitter.code.branch_on_bits(emitter.node().leaves_if, Emitter::in(test.value), test.mask, emitter.failure());
}

void emit(Emitter& emitter, const op::IsMark& test) {
  emitter.code.branch_on_low_byte(emitter.node().leaves_if, Emitter::in(test.value), Term::kMarkByte,
                                  emitter.failure());
}

void emit(Emitter& emitter, const op::FloatLess& test) {
  emitter.code.branch_on_less(emitter.node().leaves_if, Emitter::in_float(test.left), Emitter::in_float(test.right),
                              emitter.failure());
}

void emit(Emitter& emitter, const op::IsFinite& test) {
  emitter.code.branch_on_finite(emitter.node().leaves_if, Emitter::in_float(test.number), emitter.failure());
}

void emit(Emitter& emitter, const op::FlagSet& test) {
  emitter.code.move(emitter.scratch, static_cast<const void*>(test.flag));
  emitter.code.branch(unless(emitter.node().leaves_if, Condition::not_equal), {emitter.scratch}, Width::bits8, 0,
                      emitter.failure());
}

// Threads may overwrite each other's counts, which only makes it take a little longer.
void emit(Emitter& emitter, const op::HasProvedHot& /*test*/) {
  Assembler& code = emitter.code;
  code.move(emitter.other_scratch, static_cast<const void*>(&emitter.compiled->calls_left));
  code.load(emitter.scratch, {emitter.other_scratch});
  code.operate(Alu::subtract, emitter.scratch, emitter.scratch, 1);
  code.store({emitter.other_scratch}, emitter.scratch);
  code.branch(unless(emitter.node().leaves_if, Condition::less), emitter.scratch, 0, emitter.failure());
}

void emit(Emitter& emitter, const op::Exhausted& test) {
  const bool truth = emitter.node().leaves_if;
  if (test.counts_one) return emitter.code.count_down(truth, kConvention.reductions, 1, emitter.failure());
  emitter.code.branch(unless(truth, Condition::not_greater), kConvention.reductions, 0, emitter.failure());
}

}  // namespace clause::jit
