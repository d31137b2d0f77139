// vm/jit/emit/numbers.cpp: arithmetic on smalls, which keep their tag of zero throughout, and on floats.
#include "vm/jit/emit/emitter.h"
#include "vm/jit/helpers.h"

namespace clause::jit {
namespace {

using Operator = op::Arithmetic::Operator;

constexpr int64_t kWithoutTag = ~static_cast<int64_t>(Term::kTagMask);

// Emits one Arithmetic node, but for its fallback. Whatever it cannot do goes to `slow`.
class SmallArithmetic {
public:
  SmallArithmetic(Emitter& emitter, const op::Arithmetic& operation, Label slow)
      : code_(emitter.code),
        operation_(operation),
        slow_(slow),
        left_(Emitter::in(operation.left.node)),
        right_(Emitter::operand(operation.right.node)),
        result_(emitter.result()) {}

  void emit() {
    switch (operation_.operation) {
      case Operator::add: return calculate(Alu::add, left_, right_);
      case Operator::subtract: return calculate(Alu::subtract, left_, right_);
      case Operator::multiply: return multiply();
      case Operator::divide:
      case Operator::remainder: return divide();
      case Operator::bit_and: return calculate(Alu::bit_and, left_, right_);
      case Operator::bit_or: return calculate(Alu::bit_or, left_, right_);
      case Operator::bit_xor: return calculate(Alu::bit_xor, left_, right_);
      case Operator::left:
      case Operator::right: return shift();
    }
  }

private:
  int64_t number() const { return right_.value >> Term::kTagBits; }  // of a constant
  bool wants_quotient() const { return operation_.operation == Operator::divide; }

  void calculate(Alu operation, Register left, Operand right) {
    if (!operation_.may_overflow) return code_.operate(operation, result_, left, right);
    // The fallback needs the inputs.
    const bool keeps_inputs = operation_.fallback != nullptr && (result_ == left_ || result_ == right_.in_register);
    code_.operate_checked(operation, keeps_inputs ? scratch_ : result_, left, right, slow_);
    if (keeps_inputs) code_.move(result_, scratch_);
  }

  // One factor loses its tag, so that the product has one.
  void multiply() {
    if (!right_.in_register) return calculate(Alu::multiply, left_, number());
    code_.operate(Alu::right, other_scratch_, *right_.in_register, Term::kTagBits);
    calculate(Alu::multiply, left_, other_scratch_);
  }

  // Only by a positive divisor.
  void divide() {
    if (!right_.in_register) {
      if (number() <= 0) return code_.jump(slow_);
      const auto divisor = static_cast<uint64_t>(number());
      return std::has_single_bit(divisor) ? divide_by_shifting(std::countr_zero(divisor))
                                          : divide_by_multiplying(divisor);
    }
    if (operation_.checks_right) code_.branch(Condition::not_greater, *right_.in_register, 0, slow_);
    code_.divide(left_, *right_.in_register);
    // The two tags cancel in the quotient; the remainder keeps its own.
    wants_quotient() ? code_.operate(Alu::left, result_, scratch_, Term::kTagBits)
                     : code_.move(result_, other_scratch_);
  }

  void divide_by_shifting(int bits) {
    const int64_t low_bits = (int64_t{1} << (bits + Term::kTagBits)) - 1;
    if (!operation_.may_be_negative && !wants_quotient()) return code_.operate(Alu::bit_and, result_, left_, low_bits);
    Register rounded = left_;
    // Rounding towards zero: a negative dividend is first raised by just under the divisor.
    if (operation_.may_be_negative) {
      code_.operate(Alu::right, scratch_, left_, 63);
      code_.operate(Alu::right_unsigned, scratch_, scratch_, 64 - bits - Term::kTagBits);
      code_.operate(Alu::add, rounded = scratch_, scratch_, left_);
    }
    if (wants_quotient()) {
      code_.operate(Alu::right, result_, rounded, bits);
      code_.operate(Alu::bit_and, result_, result_, kWithoutTag);
    } else {
      code_.operate(Alu::bit_and, scratch_, rounded, ~low_bits);
      code_.operate(Alu::subtract, result_, left_, scratch_);
    }
  }

  // By Granlund and Montgomery's multiplier for 63-bit dividends. The tag scales the product by eight.
  void divide_by_multiplying(uint64_t divisor) {
    const int bits = static_cast<int>(std::bit_width(divisor - 1));
    const Register quotient = other_scratch_;
    code_.multiply_high(left_, static_cast<int64_t>((__uint128_t{1} << (62 + bits)) / divisor + 1));
    code_.operate(Alu::right, quotient, quotient, bits + 1);
    if (operation_.may_be_negative) {
      code_.operate(Alu::right_unsigned, scratch_, left_, 63);  // a negative quotient has been rounded down
      code_.operate(Alu::add, quotient, quotient, scratch_);
    }
    if (wants_quotient()) return code_.operate(Alu::left, result_, quotient, Term::kTagBits);
    code_.operate(Alu::multiply, quotient, quotient, right_);
    code_.operate(Alu::subtract, result_, left_, quotient);
  }

  void shift() {
    Operand count = number();
    if (right_.in_register) {
      if (operation_.checks_right)
        code_.branch(Condition::above, *right_.in_register, Term::small(kLongestShift), slow_);
      code_.operate(Alu::right, other_scratch_, *right_.in_register, Term::kTagBits);
      count = other_scratch_;
    } else if (number() < 0 || number() > kLongestShift) {
      return code_.jump(slow_);
    }
    if (operation_.operation == Operator::right) {
      code_.operate(Alu::right, result_, left_, count);
      return code_.operate(Alu::bit_and, result_, result_, kWithoutTag);
    }
    if (!operation_.may_overflow) return code_.operate(Alu::left, result_, left_, count);
    // Nothing was lost if shifting back gives the value again.
    code_.operate(Alu::left, scratch_, left_, count);
    code_.operate(Alu::right, other_scratch_, scratch_, count);
    code_.branch(Condition::not_equal, other_scratch_, left_, slow_);
    code_.move(result_, scratch_);
  }

  Assembler& code_;
  const op::Arithmetic& operation_;
  const Label slow_;
  const Register left_;
  const Operand right_;
  const Register result_;
  const Register scratch_ = kConvention.scratch[0];
  const Register other_scratch_ = kConvention.scratch[1];
};

}  // namespace

// If neither is known to be small, their tags are tested at once.
void require_smalls(Emitter& emitter, const Typed& left, const Typed& right, Label otherwise) {
  const bool tests_left = !within(left.kinds, kSmall);
  const bool tests_right = !within(right.kinds, kSmall);
  if (tests_right && right.node->is_constant()) return emitter.code.jump(otherwise);
  if (!tests_left && !tests_right) return;
  Register tested = Emitter::in(tests_left ? left.node : right.node);
  if (tests_left && tests_right)
    emitter.code.operate(Alu::bit_or, emitter.scratch, std::exchange(tested, emitter.scratch), Emitter::in(right.node));
  branch_on_tag(emitter.code, false, tested, Term::kSmallTag, otherwise);
}

void emit(Emitter& emitter, const op::Arithmetic& operation) {
  if (operation.fallback == nullptr) return SmallArithmetic(emitter, operation, emitter.failure()).emit();
  Assembler& code = emitter.code;
  const Label slow = code.make_label();
  const Label done = code.make_label();
  const auto fall_back = [&] {
    const Input inputs[] = {operation.left.node, operation.right.node};
    emitter.call_helper(operation.fallback->builtin->function, inputs, operation.fallback);
    const bool fails_to_label = emitter.node().edge != nullptr && !emitter.node().raises;
    if (fails_to_label) code.branch_on_low_byte(true, emitter.scratch, Term::kMarkByte, emitter.failure());
    code.move(emitter.result(), emitter.scratch);
  };
  if ((operation.left.kinds & operation.right.kinds & kSmall) == 0) return fall_back();
  require_smalls(emitter, operation.left, operation.right, slow);
  SmallArithmetic(emitter, operation, slow).emit();
  code.bind(done);
  emitter.out_of_line(slow, [&] {
    fall_back();
    code.jump(done);
  });
}

// An immediate float is undone in line, as Term::as_float() does; a small or a float in the heap is left to a stub.
void emit(Emitter& emitter, const op::Unbox& unboxing) {
  Assembler& code = emitter.code;
  const Register value = Emitter::in(unboxing.value.node);
  const FloatRegister result = emitter.float_result();
  const bool may_fail = emitter.node().edge != nullptr;
  const auto convert_small = [&] {
    code.operate(Alu::right, emitter.scratch, value, Term::kTagBits);
    code.convert(result, emitter.scratch);
  };
  const bool accepts_small = unboxing.accepts_small && (unboxing.value.kinds & kSmall) != 0;
  if (accepts_small && (unboxing.value.kinds & kFloat) == 0) {
    if (may_fail) branch_on_tag(code, false, value, Term::kSmallTag, emitter.failure());
    return convert_small();
  }
  const Label other = code.make_label();
  const Label done = code.make_label();
  branch_on_tag(code, false, value, Term::kFloatTag, other);
  code.operate(Alu::rotate_right, emitter.scratch, value, Term::kFloatRotation);
  code.operate(Alu::subtract, emitter.scratch, emitter.scratch, Term::kFloatBias);
  code.move(result, emitter.scratch);
  code.bind(done);
  emitter.out_of_line(other, [&] {
    if (accepts_small) {
      const Label not_small = code.make_label();
      branch_on_tag(code, false, value, Term::kSmallTag, not_small);
      convert_small();
      code.jump(done);
      code.bind(not_small);
    }
    if (may_fail) {
      branch_on_tag(code, false, value, Term::kObjectTag, emitter.failure());
      branch_on_kind(code, false, value, Kind::floating, emitter.failure());
    }
    code.load(result, word_of(value, 1));
    code.jump(done);
  });
}

// As Term::immediate_float(); if that gives no float's tag, a helper puts the number in the heap.
void emit(Emitter& emitter, const op::Box& boxing) {
  Assembler& code = emitter.code;
  const Register result = emitter.result();
  const Label on_heap = code.make_label();
  const Label done = code.make_label();
  code.move(result, Emitter::in_float(boxing.number));
  code.operate(Alu::add, result, result, Term::kFloatBias);
  code.operate(Alu::rotate_right, result, result, 64 - Term::kFloatRotation);
  branch_on_tag(code, false, result, Term::kFloatTag, on_heap);
  code.bind(done);
  emitter.out_of_line(on_heap, [&] {
    const Input inputs[] = {boxing.number};
    emitter.call_helper(helpers::box, inputs);
    code.move(result, emitter.scratch);
    code.jump(done);
  });
}

void emit(Emitter& emitter, const op::FloatArithmetic& operation) {
  const Node* right = operation.right != nullptr ? operation.right : operation.left;
  emitter.code.operate(operation.operation, emitter.float_result(), Emitter::in_float(operation.left),
                       Emitter::in_float(right));
}

}  // namespace clause::jit
