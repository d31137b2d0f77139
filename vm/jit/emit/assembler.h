// vm/jit/emit/assembler.h: all that the JIT asks of a processor. vm/jit/x86 and vm/jit/aarch64 each implement it, on
// asmjit, and choose the instructions for each of these operations.
//
// Any register may be both an input and the result. An operation changes no register but its result and
// Convention::spare, unless it says so. No flags last from one operation to the next.
// Threads: the one that is compiling.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "vm/jit/code_space.h"
#include "vm/jit/ir/operations.h"

namespace clause::jit {

// By the processor's own numbers.
enum class Register : uint8_t {};
enum class FloatRegister : uint8_t {};

// Who uses which register. Erlang calls keep none but the four that stand for the process.
struct Convention {
  // To allocate. The first carry x0, x1, ..., and x0 is also the result. Further arguments are in Machine::x.
  std::span<const Register> general;
  std::span<const FloatRegister> floats;
  uint32_t kept_by_cpp;  // a bit for each general register that C++ keeps

  Register context, stack, heap_top, reductions;
  // For use within one node. A call through Callable::entry passes the Callable in the first and, for a lambda, the fun
  // in the second. C++ gives its result in the first.
  Register scratch[2];
  FloatRegister float_scratch;
  // Survives only moves between registers and slots.
  Register spare;

  Register cpp_arguments[NativeFunction::kMostParameters];
  // Whether `stack` is the processor's stack pointer, which must go back to Machine::native_stack for C++ to run.
  bool shares_stack_pointer;
};

extern const Convention kConvention;

struct Label {
  bool exists() const { return id != UINT32_MAX; }
  uint32_t id = UINT32_MAX;
};

// A register or a number.
struct Operand {
  Operand(Register in) : in_register(in) {}
  Operand(std::integral auto number) : value(static_cast<int64_t>(number)) {}
  Operand(Term word) : Operand(word.bits()) {}
  Operand(const void* address) : Operand(reinterpret_cast<intptr_t>(address)) {}

  std::optional<Register> in_register;
  int64_t value = 0;
};

// base + offset + (index << shift)
struct Address {
  Register base;
  int32_t offset = 0;
  std::optional<Register> index;
  uint8_t shift = 0;
};

// Each is followed by its opposite.
enum class Condition : uint8_t {
  equal,
  not_equal,
  less,
  not_less,
  greater,
  not_greater,
  below,
  not_below,
  above,
  not_above
};

constexpr Condition unless(bool truth, Condition condition) {
  return truth ? condition : static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1);
}

enum class Alu : uint8_t {
  add,
  subtract,
  multiply,
  bit_and,
  bit_or,
  bit_xor,
  left,
  right,
  right_unsigned,
  rotate_right
};

// The code has three parts, laid end to end: what is expected to run, the cold blocks, and slow paths.
enum class Part : uint8_t { hot, cold, stubs };

// A place in the code, before the parts have been laid out.
struct Spot {
  Part part;
  uint32_t offset;
};

struct CodeBuffer;

class Assembler {
public:
  // No frame is larger than this; its real size is given at the end.
  explicit Assembler(size_t most_frame_words);
  ~Assembler();

  // emit/assembler.cpp: the same for every processor.
  Label make_label();
  void bind(Label label);
  Part part() const;
  void switch_to(Part part);
  Spot spot() const;
  void comment(const std::string& text);  // for listing()
  // Copies the code to the code space. Gives an empty block if it does not fit.
  CodeBlock finish(size_t frame_words);
  size_t offset_of(Spot spot) const;
  size_t offset_of(Label label) const;
  std::string listing() const;  // if settings.dump_assembly

  // Words.
  void move(Register to, Operand from);
  void load(Register to, const Address& from, Width width = Width::bits64);  // with zeros above
  void store(const Address& to, Operand value);
  void copy_two_words(const Address& to, const Address& from);  // through the float scratch register
  void address_of(Register to, const Address& address);
  void operate(Alu operation, Register to, Register left, Operand right);  // a shift is by less than 64
  // Adds, subtracts or multiplies. At the label, the result is undefined.
  void operate_checked(Alu operation, Register to, Register left, Operand right, Label overflow);
  void swap_bytes(Register value);
  // These two change both scratch registers, and take no operand in them.
  void multiply_high(Register left, int64_t right);  // the upper half of the signed product, in the second
  void divide(Register left, Register right);        // the quotient in the first, and the remainder in the second

  // Floats.
  void move(FloatRegister to, FloatRegister from);
  void move(FloatRegister to, Register bits);
  void move(Register bits, FloatRegister from);
  void load(FloatRegister to, const Address& from);
  void store(const Address& to, FloatRegister value);
  void convert(FloatRegister to, Register integer);
  // May change the float scratch register. An operation with one operand ignores `right`.
  void operate(op::FloatArithmetic::Operator operation, FloatRegister to, FloatRegister left, FloatRegister right);

  // Branches. Those with a `truth` jump if that is the truth of what they test.
  void branch(Condition condition, Register left, Operand right, Label to);
  void branch(Condition condition, const Address& left, Width width, Operand right, Label to);  // unsigned if narrow
  void branch_on_bits(bool truth, Register value, uint64_t mask, Label to);                     // any of them is set
  void branch_on_low_byte(bool truth, Register value, uint8_t byte, Label to);
  void branch_on_difference(bool truth, Register value, uint8_t subtracted, uint8_t mask,
                            Label to);  // has none of mask
  void branch_on_less(bool truth, FloatRegister left, FloatRegister right, Label to);
  void branch_on_finite(bool truth, FloatRegister value, Label to);       // may change the float scratch register
  void count_down(bool truth, Register counter, int32_t step, Label to);  // it has become negative
  void jump_by_table(Register index, std::span<const Label> targets);     // changes the index

  // Control. A call pushes its return address on the process's stack. An address must lie in the code space.
  struct Destination {
    Destination(Label own) : label(own) {}
    Destination(const void* known) : address(known) {}
    // To the address that this register points to, which another thread may have just published.
    static Destination through(Register pointer);

    Label label;
    const void* address = nullptr;
    std::optional<Register> pointer;
  };
  void jump(const Destination& to);
  void jump(Register address);
  void call(const Destination& to);
  void ret();
  void push_address(Label label);
  void branch_if_pushed(Label address, Label to);  // that address is on top of the stack
  void trap();
  void push_frame();
  void pop_frame();

  // A function's entry: binds the label, and counts a reduction. redirect() can later send it to another.
  void enter_function(Label entry, Label if_exhausted);
  static void redirect(uint8_t* writable_entry, const void* entry, const void* other_entry);

  // C++. These three, and the unwinding below, depend on the system too.
  // Starts a function that takes a Context& and an address, and leaves them in `context` and the first scratch
  // register.
  void enter_from_cpp();
  void return_to_cpp();  // with the first scratch register
  void call_cpp();  // the function in the first scratch register, with the stack pointer as enter_from_cpp() left it
  void call_cpp(const void* function);  // likewise, and may change that register

private:
  std::unique_ptr<CodeBuffer> buffer_;
};

// Lets exceptions pass through any code in this range that has used call_cpp().
void describe_frames(const void* start, size_t bytes);

// Where clause_resume_gate and clause_call_gate lead. Stacks and exports hold those two addresses from the start, long
// before any code has been generated.
struct StandingGates {
  const void* resume;
  const void* call;
};

}  // namespace clause::jit

extern "C" clause::jit::StandingGates clause_standing_gates;
