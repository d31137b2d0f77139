// bytecode/lowering/function_lowering.cpp: walks a function's blocks, and lowers all but the bit syntax.
#include "bytecode/lowering/function_lowering.h"

#include "bytecode/beam/beam_file.h"
#include "bytecode/instruction_info.h"

namespace clause::bytecode {

using Beam = BeamOpcode;

FunctionLowering::FunctionLowering(const BeamCode& code, uint32_t function, Bytes strings, ModuleBuilder& module,
                                   const Coverage* coverage)
    : code_(code),
      function_(code.functions[function]),
      strings_(strings),
      module_(module),
      coverage_(coverage),
      flow_(code, function) {}

FunctionBody FunctionLowering::run() {
  while (const auto position = flow_.start_block()) {
    try {
      lower_block(*position);
    } catch (const ImpossiblePath&) {
      lower_failure(FailureKind::badmatch, atom("unreachable_code"));
    }
  }
  return flow_.finish();
}

void FunctionLowering::lower_block(uint32_t position) {
  next_ = position;
  if (coverage_ != nullptr && position == function_.begin + 1) count_visit(&function_ - code_.functions.data());
  while (!flow_.block_has_ended()) {
    const Beam opcode = advance();
    const bool lowered = lower_data(opcode) || lower_tests(opcode) || lower_calls(opcode) || lower_frames(opcode) ||
                         lower_exceptions(opcode) || lower_matching(opcode) || lower_construction(opcode) ||
                         lower_receiving(opcode) || lower_floats(opcode);
    if (!lowered) damaged();
    if (!flow_.block_has_ended() && next_ < function_.end && code_.has_label[next_]) {
      emit(Opcode::Jump, {flow_.label_at(next_)});
    }
  }
}

Beam FunctionLowering::advance() {
  if (next_ >= function_.end) throw ImpossiblePath{};
  const BeamInstruction& instruction = code_.instructions[next_++];
  operands_ = code_.operands_of(instruction);
  flow_.charge(operands_.size());
  flow_.set_location(instruction.location);
  return instruction.opcode;
}

bool FunctionLowering::followed_by(std::initializer_list<Beam> opcodes) const {
  uint32_t position = next_;
  for (const Beam opcode : opcodes) {
    if (position >= function_.end || code_.has_label[position]) return false;
    if (code_.instructions[position++].opcode != opcode) return false;
  }
  return true;
}

// Operands

void FunctionLowering::damaged() { throw FormatError(kDamagedBeam); }

const BeamOperand& FunctionLowering::at(size_t position) const {
  if (position >= operands_.size()) damaged();
  return operands_[position];
}

Operand FunctionLowering::value(size_t position) const {
  const BeamOperand& operand = at(position);
  if (operand.tag == BeamTag::x) return {OperandKind::x, operand.hint, operand.value};
  if (operand.tag == BeamTag::y) return {OperandKind::y, operand.hint, flow_.slot(operand.value).value};
  if (operand.tag == BeamTag::floating) return {OperandKind::floating, 0, operand.value};
  return to_constant(operand);
}

int64_t FunctionLowering::number(size_t position) const {
  const BeamOperand& operand = at(position);
  if ((operand.tag != BeamTag::number && operand.tag != BeamTag::integer) || operand.value < 0) damaged();
  return operand.value;
}

Operand FunctionLowering::maybe_label(size_t position) {
  if (at(position).tag != BeamTag::label) damaged();
  return at(position).value == 0 ? Operand{} : label(position);
}

Operand FunctionLowering::label(size_t position) {
  if (at(position).tag != BeamTag::label) damaged();
  return flow_.label(at(position).value);
}

std::string_view FunctionLowering::atom_name(size_t position) const {
  return at(position).tag == BeamTag::atom ? module_.atom_at(at(position).value) : std::string_view();
}

Operand FunctionLowering::convert(Role role, size_t position) {
  switch (role) {
    case Role::Label: return label(position);
    case Role::MaybeLabel: return maybe_label(position);
    case Role::Function: return count_of(code_.function_entered_at(at(position).value));
    case Role::Count:
    case Role::Import:
    case Role::Lambda: return count(position);
    default: return value(position);
  }
}

bool FunctionLowering::copy(Opcode opcode, std::initializer_list<size_t> positions, std::optional<size_t> rest) {
  const InstructionInfo& info = info_of(opcode);
  copied_.clear();
  const auto add = [&](size_t position) { copied_.push_back(convert(info.role_of(copied_.size()), position)); };
  for (const size_t position : positions) add(position);
  for (size_t position = rest.value_or(operands_.size()); position < operands_.size(); ++position) add(position);
  return emit(opcode, copied_);
}

bool FunctionLowering::emit(Opcode opcode, std::initializer_list<Operand> operands) {
  flow_.emit(opcode, operands);
  return true;
}

bool FunctionLowering::emit(Opcode opcode, const Operands& operands) {
  flow_.emit(opcode, operands);
  return true;
}

// Frames and calls

bool FunctionLowering::lower_frames(Beam opcode) {
  switch (opcode) {
    case Beam::allocate:
    case Beam::allocate_heap:
    case Beam::allocate_zero:
    case Beam::allocate_heap_zero: flow_.allocate(number(0)); return true;
    case Beam::deallocate: flow_.deallocate(); return true;
    case Beam::trim: flow_.trim(number(0)); return true;
    case Beam::init:
    case Beam::init_yregs:
      for (size_t i = 0; i < operands_.size(); ++i) flow_.clear(value(i));
      return true;
    case Beam::test_heap:
    case Beam::on_load:
    case Beam::nif_start:
    case Beam::debug_line: return true;
    case Beam::executable_line: return lower_executable_line();
    default: return false;
  }
}

void FunctionLowering::count_visit(size_t counter) {
  const Operand counters{OperandKind::literal, 0, coverage_->counters_literal};
  emit(Opcode::Guard, {{},
                       count_of(module_.import("clause_code", "count_visit", 2)),
                       x_register(function_.scratch_register),
                       counters,
                       integer(static_cast<int64_t>(counter))});
}

bool FunctionLowering::lower_executable_line() {
  if (coverage_ != nullptr && coverage_->counts_lines()) {
    count_visit(code_.functions.size() + coverage_->line_indexes.at(next_ - 1));
  }
  return true;
}

bool FunctionLowering::lower_calls(Beam opcode) {
  switch (opcode) {
    case Beam::return_: return emit(Opcode::Return);
    case Beam::call: return copy(Opcode::Call, {1});
    case Beam::call_last:
    case Beam::call_only: return copy(Opcode::TailCall, {1});
    case Beam::call_ext: return lower_import_call();
    case Beam::call_ext_last:
    case Beam::call_ext_only: return copy(Opcode::TailCallImport, {1});
    case Beam::send: return emit(Opcode::CallImport, {count_of(module_.import("erlang", "send", 2))});
    case Beam::call_fun:
      return lower_computed_call(Opcode::CallFun, Opcode::TailCallFun, {count(0), x_register(number(0))});
    case Beam::call_fun2: return lower_computed_call(Opcode::CallFun, Opcode::TailCallFun, {count(1), value(2)});
    case Beam::apply: return lower_computed_call(Opcode::Apply, Opcode::TailApply, {count(0)});
    case Beam::apply_last: return copy(Opcode::TailApply, {0});
    case Beam::bif0: return emit(Opcode::Guard, {{}, count(0), value(1)});
    case Beam::bif1:
    case Beam::bif2:
    case Beam::bif3: return lower_guard(1);
    case Beam::gc_bif1:
    case Beam::gc_bif2:
    case Beam::gc_bif3: return lower_guard(2);
    default: return false;
  }
}

// The compiler puts no code after a call that always raises, so what follows it belongs to some other path.
bool FunctionLowering::lower_import_call() {
  if (static_cast<uint64_t>(number(1)) >= module_.imports.size()) damaged();
  const Import import = module_.imports[number(1)];
  copy(Opcode::CallImport, {1});
  if (module_.atom_at(import.module) != "erlang") return true;
  const std::string& name = module_.atom_at(import.function);
  const bool raises =
      name == "error" || name == "throw" || name == "nif_error" || (name == "exit" && import.arity == 1);
  return !raises || emit(Opcode::Return);
}

bool FunctionLowering::lower_computed_call(Opcode call, Opcode tail_call, std::initializer_list<Operand> operands) {
  return emit(followed_by({Beam::deallocate, Beam::return_}) ? tail_call : call, operands);
}

// The arguments lie between the import and the target.
bool FunctionLowering::lower_guard(size_t import_position) {
  const size_t last = operands_.size() - 1;
  Operands operands{maybe_label(0), count(import_position), value(last)};
  for (size_t i = import_position + 1; i < last; ++i) operands.push_back(value(i));
  // OTP runs +X as X + 0, which shows in the sign of a zero and in stack traces.
  if (is_unary_plus(number(import_position))) {
    operands[1] = count_of(module_.import("erlang", "+", 2));
    operands.push_back(integer(0));
  }
  return emit(Opcode::Guard, operands);
}

bool FunctionLowering::is_unary_plus(int64_t import_index) const {
  if (static_cast<uint64_t>(import_index) >= module_.imports.size()) damaged();
  const Import& import = module_.imports[import_index];
  return import.arity == 1 && module_.atom_at(import.function) == "+" && module_.atom_at(import.module) == "erlang";
}

// Tests

bool FunctionLowering::lower_tests(Beam opcode) {
  switch (opcode) {
    case Beam::jump: return copy(Opcode::Jump, {0});
    case Beam::is_lt: return copy(Opcode::IsLess, {0, 1, 2});
    case Beam::is_ge: return copy(Opcode::IsNotLess, {0, 1, 2});
    case Beam::is_eq: return copy(Opcode::IsEqual, {0, 1, 2});
    case Beam::is_ne: return copy(Opcode::IsNotEqual, {0, 1, 2});
    case Beam::is_eq_exact: return copy(Opcode::IsSame, {0, 1, 2});
    case Beam::is_ne_exact: return copy(Opcode::IsNotSame, {0, 1, 2});
    case Beam::is_atom: return lower_type_test(TypeTest::atom);
    case Beam::is_boolean: return lower_type_test(TypeTest::boolean);
    case Beam::is_integer: return lower_type_test(TypeTest::integer);
    case Beam::is_float: return lower_type_test(TypeTest::floating);
    case Beam::is_number: return lower_type_test(TypeTest::number);
    case Beam::is_list: return lower_type_test(TypeTest::list);
    case Beam::is_nil: return lower_type_test(TypeTest::nil);
    case Beam::is_nonempty_list: return lower_type_test(TypeTest::cons);
    case Beam::is_tuple: return lower_type_test(TypeTest::tuple);
    case Beam::is_map: return lower_type_test(TypeTest::map);
    case Beam::is_binary: return lower_type_test(TypeTest::binary);
    case Beam::is_bitstr: return lower_type_test(TypeTest::bitstring);
    case Beam::is_function: return lower_type_test(TypeTest::function);
    case Beam::is_pid: return lower_type_test(TypeTest::pid);
    case Beam::is_port: return lower_type_test(TypeTest::port);
    case Beam::is_reference: return lower_type_test(TypeTest::reference);
    case Beam::is_any_native_record: return lower_type_test(TypeTest::native_record);
    case Beam::test_arity: return copy(Opcode::HasArity, {0, 1, 2});
    case Beam::is_tagged_tuple: return copy(Opcode::IsTaggedTuple, {0, 1, 2, 3});
    case Beam::is_function2: return copy(Opcode::IsFunctionOfArity, {0, 1, 2});
    case Beam::select_val: return copy(Opcode::SelectValue, {1, 0}, 2);
    case Beam::select_tuple_arity: return copy(Opcode::SelectArity, {1, 0}, 2);
    case Beam::has_map_fields: return copy(Opcode::HasMapKeys, {0, 1}, 2);
    case Beam::is_native_record: return copy(Opcode::IsRecord, {0, 1, 2, 3});
    case Beam::is_record_accessible: return copy(Opcode::IsRecordAccessible, {0, 1, 2});
    default: return false;
  }
}

bool FunctionLowering::lower_type_test(TypeTest test) {
  return emit(Opcode::IsType, {label(0), value(1), count_of(test)});
}

// Data

bool FunctionLowering::lower_data(Beam opcode) {
  switch (opcode) {
    case Beam::move: return copy(Opcode::Move, {0, 1});
    case Beam::swap: return copy(Opcode::Swap, {0, 1});
    case Beam::get_hd: return copy(Opcode::GetHead, {0, 1});
    case Beam::get_tl: return copy(Opcode::GetTail, {0, 1});
    case Beam::get_list: return copy(Opcode::GetList, {0, 1, 2});
    case Beam::put_list: return copy(Opcode::MakeCons, {0, 1, 2});
    case Beam::get_tuple_element: return copy(Opcode::GetElement, {0, 1, 2});
    case Beam::set_tuple_element: return copy(Opcode::SetElement, {1, 2, 0});
    case Beam::put_tuple: return lower_old_tuple();
    case Beam::put_tuple2: return copy(Opcode::MakeTuple, {0}, 1);
    case Beam::update_record: return lower_tuple_update();
    case Beam::make_fun2: return lower_old_fun();
    case Beam::make_fun3: return copy(Opcode::MakeFun, {0, 1}, 2);
    case Beam::put_map_assoc: return copy(Opcode::PutMap, {1, 2}, 4);
    case Beam::put_map_exact: return copy(Opcode::UpdateMap, {0, 1, 2}, 4);
    case Beam::get_map_elements: return copy(Opcode::GetMapValues, {0, 1}, 2);
    case Beam::get_record_elements: return copy(Opcode::GetRecordFields, {0, 1}, 2);
    case Beam::get_record_field: return copy(Opcode::GetRecordField, {0, 1, 2, 3, 4});
    case Beam::put_record: return copy(Opcode::PutRecord, {0, 1, 2, 3}, 5);
    default: return false;
  }
}

// OTP counts these positions from one.
bool FunctionLowering::lower_tuple_update() {
  Operands operands{value(2), count(1), value(3)};
  for (size_t i = 4; i < operands_.size(); i += 2)
    operands.insert(operands.end(), {count_of(number(i) - 1), value(i + 1)});
  return emit(Opcode::UpdateTuple, operands);
}

bool FunctionLowering::lower_old_tuple() {
  Operands operands{value(1)};
  for (int64_t left = number(0); left > 0; --left) {
    if (advance() != Beam::put) damaged();
    operands.push_back(value(0));
  }
  return emit(Opcode::MakeTuple, operands);
}

// The free variables are in the first X registers.
bool FunctionLowering::lower_old_fun() {
  if (static_cast<uint64_t>(number(0)) >= module_.lambdas.size()) damaged();
  Operands operands{count(0), x_register(0)};
  for (uint32_t i = 0; i < module_.lambdas[number(0)].free_count; ++i) operands.push_back(x_register(i));
  return emit(Opcode::MakeFun, operands);
}

bool FunctionLowering::lower_floats(Beam opcode) {
  switch (opcode) {
    case Beam::fmove: return copy(at(0).tag == BeamTag::floating ? Opcode::FloatStore : Opcode::FloatLoad, {0, 1});
    case Beam::fconv: return copy(Opcode::FloatLoad, {0, 1});
    case Beam::fadd: return copy(Opcode::FloatAdd, {1, 2, 3});
    case Beam::fsub: return copy(Opcode::FloatSubtract, {1, 2, 3});
    case Beam::fmul: return copy(Opcode::FloatMultiply, {1, 2, 3});
    case Beam::fdiv: return copy(Opcode::FloatDivide, {1, 2, 3});
    case Beam::fnegate: return copy(Opcode::FloatNegate, {1, 2});
    case Beam::fclearerror:
    case Beam::fcheckerror: return true;
    default: return false;
  }
}

// Exceptions

bool FunctionLowering::lower_exceptions(Beam opcode) {
  switch (opcode) {
    case Beam::func_info: return emit(Opcode::FunctionClause);
    case Beam::badmatch: return lower_failure(FailureKind::badmatch, value(0));
    case Beam::case_end: return lower_failure(FailureKind::case_clause, value(0));
    case Beam::try_case_end: return lower_failure(FailureKind::try_clause, value(0));
    case Beam::badrecord: return lower_failure(FailureKind::badrecord, value(0));
    case Beam::if_end: return lower_failure(FailureKind::if_clause, {OperandKind::nil});
    case Beam::try_: return lower_handler(FlowBuilder::Handling::try_case);
    case Beam::catch_: return lower_handler(FlowBuilder::Handling::catch_value);
    case Beam::try_end:
    case Beam::try_case:
    case Beam::catch_end: flow_.pop_handler(); return true;
    case Beam::raise: return copy(Opcode::Reraise, {0, 1});
    case Beam::raw_raise: return emit(Opcode::RaiseWithClass);
    case Beam::build_stacktrace: return emit(Opcode::BuildStacktrace);
    default: return false;
  }
}

bool FunctionLowering::lower_failure(FailureKind kind, Operand value) {
  return emit(Opcode::Fail, {count_of(kind), value});
}

// OTP stores a tag in the Y register, which drops whatever was there.
bool FunctionLowering::lower_handler(FlowBuilder::Handling handling) {
  flow_.clear(value(0));
  flow_.push_handler(at(1).value, handling);
  return true;
}

// Receiving

bool FunctionLowering::lower_receiving(Beam opcode) {
  switch (opcode) {
    case Beam::loop_rec: return copy(Opcode::PeekMessage, {0, 1});
    case Beam::loop_rec_end: return emit(Opcode::SkipMessage) && copy(Opcode::Jump, {0});
    case Beam::remove_message: return emit(Opcode::RemoveMessage);
    case Beam::wait: return copy(Opcode::Wait, {0});
    case Beam::wait_timeout:
      copy(Opcode::WaitTimeout, {0, 1});
      if (followed_by({Beam::timeout})) advance();
      return true;
    case Beam::timeout: {
      // On its own, this is `after 0`, which never waits and so never takes its label.
      const Operand next = flow_.label_at(next_);
      return emit(Opcode::WaitTimeout, {next, integer(0)}) && emit(Opcode::Jump, {next});
    }
    case Beam::recv_marker_reserve: return copy(Opcode::ReserveMarker, {0});
    case Beam::recv_marker_bind: return copy(Opcode::BindMarker, {0, 1});
    case Beam::recv_marker_use: return copy(Opcode::UseMarker, {0});
    case Beam::recv_marker_clear: return copy(Opcode::ClearMarker, {0});
    case Beam::recv_mark:
    case Beam::recv_set: return true;  // only a shortcut past older messages
    default: return false;
  }
}

}  // namespace clause::bytecode
