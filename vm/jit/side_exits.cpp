// vm/jit/side_exits.cpp: runs the program of a side exit.
#include "vm/jit/side_exits.h"

#include <algorithm>

#include "vm/execution/frames.h"

namespace clause::jit {
namespace {

class Deoptimiser {
public:
  Deoptimiser(Context& context, const ExitTable& table) : context_(context), machine_(*context.machine), table_(table) {
    terms().clear();
  }

  // Gives false at the end.
  bool run(ExitInstruction instruction) {
    using enum ExitInstruction::Does;
    const size_t operand = instruction.operand;
    switch (instruction.does) {
      case pop_native_frame:
        // Its slots stay at the bottom of the terms, since the new frames take their place.
        terms().assign(context_.stack.pointer, context_.stack.pointer + table_.frame_words);
        context_.stack.pointer += table_.frame_words;
        break;
      case push_frame:
        open_frame(word(operand).as_pointer<const Routine>(), word(operand + 1).as_pointer<const Step>());
        break;
      case constant: push(word(operand)); break;
      case float_constant: push_float(word(operand)); break;
      case saved: push(machine_.saved[operand]); break;
      case saved_float: push(context_.heap.floating(machine_.saved_floats[operand])); break;
      case slot: push(terms()[operand]); break;
      case float_slot: push_float(terms()[operand]); break;
      case cons: push(Term::cons(build(operand))); break;
      case object: push(Term::object(build(operand))); break;
      case rebuild: fill_from_original(build(operand), operand); break;
      case set_x: machine_.x[operand] = pop(); break;
      case set_y: frame().slots()[operand] = pop(); break;
      case set_float: machine_.floats[operand] = pop().as_float(); break;
      case end:
        if (operand != 0) frame().step->note(Step::kWrongGuess);
        return false;
    }
    return true;
  }

private:
  static std::vector<Term>& terms() {
    thread_local std::vector<Term> stack;
    return stack;
  }

  Term word(size_t index) const { return Term::from_bits(table_.constants[index]); }
  InterpretedFrame& frame() const { return Frame(context_.stack.pointer).interpreted(); }
  static void push(Term term) { terms().push_back(term); }
  void push_float(Term bits) { push(context_.heap.floating(std::bit_cast<double>(bits.bits()))); }

  static Term pop() {
    const Term top = terms().back();
    terms().pop_back();
    return top;
  }

  void open_frame(const Routine* routine, const Step* step) { push_interpreted_frame(context_.stack, *routine, step); }

  Term* build(size_t count) {
    Term* words = context_.heap.allocate(count);
    while (count-- > 0) words[count] = pop();
    return words;
  }

  static void fill_from_original(Term* words, size_t count) {
    const Term* original = pop().words();
    for (size_t index = 0; index < count; ++index) {
      if (words[index].is_none()) words[index] = original[index];
    }
    push(Term::object(words));
  }

  Context& context_;
  Machine& machine_;
  const ExitTable& table_;
};

}  // namespace

void take_side_exit(Context& context, const ExitTable& table, size_t number) {
  Deoptimiser deoptimiser(context, table);
  while (deoptimiser.run(table.instructions[number])) ++number;
}

}  // namespace clause::jit
