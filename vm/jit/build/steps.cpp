// vm/jit/build/steps.cpp: sends each step to its translation, and has those of lists, tuples, funs, exceptions,
// receiving and records.
#include "vm/exec/machine.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/helpers.h"

namespace clause::jit {

using bytecode::Opcode;

void Builder::translate() {
  if (const std::optional<Position> settled = settle_step(here_, state_)) {
    next_ = *settled;
    return;
  }
  switch (step().opcode) {
    case Opcode::Move:
    case Opcode::Swap:
    case Opcode::Jump: break;  // always settled
    case Opcode::Return: return_value(x(0)); break;
    case Opcode::Call:
    case Opcode::TailCall:
    case Opcode::CallImport:
    case Opcode::TailCallImport:
    case Opcode::CallFun:
    case Opcode::TailCallFun:
    case Opcode::Apply:
    case Opcode::TailApply:
    case Opcode::Guard: translate_call(); break;
    case Opcode::IsType:
    case Opcode::IsLess:
    case Opcode::IsNotLess:
    case Opcode::IsEqual:
    case Opcode::IsNotEqual:
    case Opcode::IsSame:
    case Opcode::IsNotSame:
    case Opcode::HasArity:
    case Opcode::IsTaggedTuple:
    case Opcode::IsFunctionOfArity: translate_test(); break;
    case Opcode::SelectValue:
    case Opcode::SelectArity: select(); break;
    case Opcode::GetHead:
    case Opcode::GetTail:
    case Opcode::GetList: get_list(); break;
    case Opcode::GetElement: write(2, load({term(0), Type::of(kTuple)}, count(1) + 1)); break;
    case Opcode::SetElement: replace_element(); break;
    case Opcode::MakeCons: {
      Node* const words[] = {term(0), term(1)};
      write(2, build(Term::kConsTag, words, Type::of(kCons)));
      break;
    }
    case Opcode::MakeTuple: {
      std::vector<Node*> elements;
      append_terms(elements, 1);
      write(0, make_tuple(std::move(elements)));
      break;
    }
    case Opcode::UpdateTuple: update_tuple(); break;
    case Opcode::MakeFun: make_fun(); break;
    case Opcode::PutMap:
    case Opcode::UpdateMap: put_map(); break;
    case Opcode::GetMapValues:
    case Opcode::HasMapKeys: get_map_values(); break;
    case Opcode::FloatLoad:
    case Opcode::FloatStore:
    case Opcode::FloatAdd:
    case Opcode::FloatSubtract:
    case Opcode::FloatMultiply:
    case Opcode::FloatDivide:
    case Opcode::FloatNegate: translate_float(); break;
    case Opcode::FunctionClause:
    case Opcode::Fail:
    case Opcode::Reraise:
    case Opcode::RaiseWithClass:
    case Opcode::BuildStacktrace:
    case Opcode::CatchValue: translate_exception(); break;
    case Opcode::PeekMessage:
    case Opcode::SkipMessage:
    case Opcode::RemoveMessage:
    case Opcode::Wait:
    case Opcode::WaitTimeout:
    case Opcode::ReserveMarker:
    case Opcode::BindMarker:
    case Opcode::UseMarker:
    case Opcode::ClearMarker: translate_receive(); break;
    case Opcode::IsRecord:
    case Opcode::IsRecordAccessible:
    case Opcode::GetRecordFields:
    case Opcode::GetRecordField:
    case Opcode::PutRecord: translate_record(); break;
    default: translate_bits(); break;  // which gives up on an instruction that it does not know either
  }
}

void Builder::translate_test() {
  if (const std::optional<Predicate> predicate = predicate_of(here_, state_)) return test(*predicate);
  // IsFunctionOfArity, with an arity that is not a constant.
  const Builtin& is_function = *export_of("erlang"_atom, "is_function"_atom, 2).builtin;
  Node* answer = helper(is_function.function, {term(1), term(2)});
  require(compare(Condition::SameWord, answer, constant(Term::boolean(true)).node), label());
}

void Builder::get_list() {
  Value list = read(0);
  list.type = Type::of(kCons);
  const Value first = load(list, step().opcode == Opcode::GetTail ? 1 : 0);
  if (step().opcode == Opcode::GetList) write(2, load(list, 1));
  write(1, first);
}

// Makes a copy, as the interpreter does. When the arity is known, the earlier copies are never made.
void Builder::replace_element() {
  const Value tuple = read(0);
  const std::pair<size_t, Node*> change(count(1), term(2));
  if (tuple.type.arity >= 0) return write(0, rebuild_tuple(tuple, static_cast<size_t>(tuple.type.arity), {&change, 1}));
  Node* copy = add(Op::Clone, {tuple.node}, 0, Type::of(kTuple));
  add(Op::Store, {copy, change.second}, offset_of_word(change.first + 1));
  write(0, value_of(copy));
}

// A word of a list cell or object that was built here or is a constant.
std::optional<Value> Builder::known_word(const Value& object, size_t index) {
  const Node& node = *object.node;
  if (node.op == Op::Build && index < node.inputs.size()) return value_of(node.inputs[index]);
  if (node.op == Op::Rebuild && index + 1 < node.inputs.size() && node.inputs[index + 1] != nullptr) {
    return value_of(node.inputs[index + 1]);
  }
  if (!node.is_constant() || node.is_float) return std::nullopt;
  const Term term = node.constant();
  if (term.is_cons() && index < 2) return constant(term.cell()[index]);
  if (term.is_tuple() && index > 0 && index <= Tuple(term).arity()) return constant(term.words()[index]);
  return std::nullopt;
}

Value Builder::load(const Value& object, size_t index, const Type& type) {
  if (const std::optional<Value> known = known_word(object, index)) return *known;
  const int64_t offset = offset_of_word(index, object.type.kinds == kCons ? Term::kConsTag : Term::kObjectTag);
  return value_of(add(Op::Load, {term(object)}, offset, type));
}

Value Builder::build(uint64_t tag, std::span<Node* const> words, const Type& type) {
  return value_of(add(Op::Build, words, static_cast<int64_t>(tag), type));
}

Value Builder::make_tuple(std::vector<Node*> elements) {
  const bool is_tagged = !elements.empty() && elements[0]->is_constant() && elements[0]->constant().is_atom();
  const Type type = Type::shaped(kTuple, elements.size(), is_tagged ? elements[0]->constant() : Term::none());
  elements.insert(elements.begin(), header(Kind::tuple, elements.size()));
  return build(Term::kObjectTag, elements, type);
}

Value Builder::make_list(std::span<Node* const> elements) {
  Value list = constant(Term::nil());
  for (size_t index = elements.size(); index-- > 0;) {
    Node* const words[] = {elements[index], list.node};
    list = build(Term::kConsTag, words, Type::of(kCons));
  }
  return list;
}

Value Builder::rebuild_tuple(const Value& tuple, size_t arity, std::span<const std::pair<size_t, Node*>> changes) {
  constexpr size_t kFirstElement = 2;  // after the original and the header
  std::vector<Node*> inputs(kFirstElement + arity);
  inputs[0] = term(tuple);
  inputs[1] = header(Kind::tuple, arity);
  // An update that directly follows another starts from the original, so that the first may be dropped.
  const bool was_just_made = block_ != nullptr && !block_->nodes.empty() && block_->nodes.back() == inputs[0];
  if (was_just_made && inputs[0]->op == Op::Rebuild && inputs[0]->inputs.size() == inputs.size()) {
    inputs.assign(tuple.node->inputs.begin(), tuple.node->inputs.end());
  }
  Term tag = tuple.type.tag;
  for (const auto& [position, value] : changes) {
    if (position < arity) inputs[kFirstElement + position] = value;
    if (position == 0) tag = Term::none();
  }
  if (!tag.is_none()) inputs[kFirstElement] = constant(tag).node;
  return value_of(add(Op::Rebuild, inputs, Term::kObjectTag, Type::shaped(kTuple, arity, tag)));
}

void Builder::update_tuple() {
  std::vector<std::pair<size_t, Node*>> changes;
  for (size_t index = 3; index < step().operand_count; index += 2) changes.emplace_back(count(index), term(index + 1));
  write(2, rebuild_tuple(read(0), count(1), changes));
}

void Builder::make_fun() {
  const Lambda& lambda = *operand(0).lambda;
  const Term header = Term::header(Kind::fun, step().operand_count - 1, static_cast<uint8_t>(lambda.arity));
  if (step().operand_count == 2) {
    const Fun fun{header, &lambda};
    write(1, constant(graph_.function.module.add_literal(Term::object(&fun))));
    return;
  }
  std::vector<Node*> words = {word(header.bits()), address_of(&lambda)};
  append_terms(words, 2);
  write(1, build(Term::kObjectTag, words, Type::shaped(kFun, lambda.arity)));
}

void Builder::translate_exception() {
  switch (step().opcode) {
    case Opcode::FunctionClause: {
      std::vector<Node*> inputs = terms(x_values(here_.scope->routine.function->arity));
      inputs.insert(inputs.begin(), small(std::ssize(inputs)));
      raise_by(helper(helpers::function_clause, inputs));
      break;
    }
    case Opcode::Fail: raise_by(helper(helpers::failure, {small(count(0)), term(1)})); break;
    case Opcode::Reraise: raise_by(helper(helpers::reraise, {term(0), term(1)})); break;
    case Opcode::RaiseWithClass:
      x(0) = value_of(may_raise(helper(helpers::raise_with_class, terms(x_values(3)))));
      break;
    case Opcode::BuildStacktrace:
      x(0) = value_of(pure_helper(helpers::stacktrace, {term(x(0))}, Type::of(kNil | kCons)));
      break;
    default:  // CatchValue
      x(0) = value_of(pure_helper(helpers::catch_value, {term(x(0)), term(x(1)), term(x(2))}, {}));
      break;
  }
}

void Builder::translate_receive() {
  const auto wait = [&] {
    add(Op::Suspend, {}, static_cast<int64_t>(Next::wait));
    state_.context = nullptr;
    next_ = label();
  };
  switch (step().opcode) {
    case Opcode::PeekMessage: {
      Node* message = helper(helpers::peek_message, {});
      message->raises = true;  // it may stop the process, which no handler sees
      require_value(message, label());
      write(1, value_of(message));
      break;
    }
    case Opcode::SkipMessage: {
      helper(helpers::skip_message, {});
      Arrivals exhausted;
      require(!Predicate{Condition::Exhausted}, exhausted);
      detour(exhausted, Heat::cold, [&] { add(Op::Suspend, {}, static_cast<int64_t>(Next::preempt)); });
      break;
    }
    case Opcode::RemoveMessage: helper(helpers::remove_message, {}); break;
    case Opcode::Wait: wait(); break;
    case Opcode::WaitTimeout: {
      Node* timed_out = may_raise(helper(helpers::timed_out, {term(1)}));
      require(compare(Condition::SameWord, timed_out, constant(Term::boolean(false)).node), here_.following());
      wait();
      break;
    }
    case Opcode::ReserveMarker: write(0, value_of(helper(helpers::reserve_marker, {}))); break;
    case Opcode::BindMarker: helper(helpers::bind_marker, {term(0), term(1)}); break;
    case Opcode::UseMarker: helper(helpers::use_marker, {term(0)}); break;
    default: helper(helpers::clear_marker, {term(0)}); break;  // ClearMarker
  }
}

void Builder::translate_record() {
  const Module& module = here_.scope->routine.function->module;
  Node* const module_address = address_of(&module);
  switch (step().opcode) {
    case Opcode::IsRecord: may_fail(helper(helpers::is_record, {term(1), term(2), term(3)})); break;
    case Opcode::IsRecordAccessible:
      may_fail(helper(helpers::is_record_accessible, {term(1), term(2), constant(module.name()).node}));
      break;
    case Opcode::GetRecordFields: {
      std::vector<Node*> values;
      for (size_t index = 2; index < step().operand_count; index += 2) {
        values.push_back(may_fail(helper(helpers::record_field, {term(1), term(index)})));
      }
      for (size_t index = 0; index < values.size(); ++index) write(3 + 2 * index, value_of(values[index]));
      break;
    }
    case Opcode::GetRecordField:
      write(4, value_of(may_fail(helper(helpers::get_record_field, {module_address, term(1), term(2), term(3)}))));
      break;
    default: {  // PutRecord
      std::vector<Node*> inputs = {small(step().operand_count - 4), module_address, term(1), term(2)};
      append_terms(inputs, 4);
      write(3, value_of(may_fail(helper(helpers::put_record, inputs, Type::of(kRecord)))));
    }
  }
}

}  // namespace clause::jit
