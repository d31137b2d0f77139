// vm/jit/translate/objects.cpp: lists, tuples and funs.
#include "vm/jit/translate/objects.h"

namespace clause::jit {
namespace {

// The node that has the word, if this is a copy that left it alone.
const Node* source_of_word(const Node* object, size_t index) {
  while (object->is<op::Rebuild>()) {
    const auto& [original, words] = object->as<op::Rebuild>();
    if (index >= words.size() || words[index] != nullptr) break;
    object = original;
  }
  return object;
}

std::optional<Term> word_of_constant(Term term, size_t index) {
  if (term.is_cons()) return index < 2 ? std::optional(term.cell()[index]) : std::nullopt;
  const bool holds_terms = term.is_tuple() || term.is(Kind::flat_map) || (term.is_fun() && index >= kFunEnvironment);
  if (!holds_terms || index == 0 || index > term.words()->header_size()) return std::nullopt;
  return term.words()[index];
}

Value as_cons(const Value& list) { return {list.node, Type::of(kCons)}; }
Value as_tuple(const Value& tuple) { return {tuple.node, tuple.type.both(Type::of(kTuple))}; }

MaybePosition forward(Builder& builder, const Value& object, size_t index, Target target) {
  const std::optional<Value> known = known_word(builder, object, index);
  if (!known) return std::nullopt;
  target.write(*known);
  return builder.here().following();
}

template <size_t Index>
MaybePosition settle_list_part(Builder& builder, const Value& list, Target part) {
  return forward(builder, as_cons(list), Index, part);
}

template <size_t Index>
void get_list_part(Builder& builder, const Value& list, Target part) {
  part.write(load(builder, as_cons(list), Index));
}

void get_list(Builder& builder, const Value& list, Target head, Target tail) {
  const Value first = load(builder, as_cons(list), 0);
  const Value rest = load(builder, as_cons(list), 1);
  head.write(first);
  tail.write(rest);
}

MaybePosition settle_element(Builder& builder, const Value& tuple, uint64_t position, Target element) {
  return forward(builder, as_tuple(tuple), position + 1, element);
}

void get_element(Builder& builder, const Value& tuple, uint64_t position, Target element) {
  element.write(load(builder, as_tuple(tuple), position + 1));
}

// Makes a copy, as the interpreter does. When the arity is known, the earlier copies are never made.
void set_element(Builder& builder, Target place, uint64_t position, const Value& value) {
  const ElementChange change{position, builder.term(value)};
  const Value tuple = place.place().node != nullptr ? place.place() : Value(builder.constant(Term::nil()));
  if (tuple.type.arity >= 0) {
    return place.write(rebuild_tuple(builder, tuple, static_cast<size_t>(tuple.type.arity), {&change, 1}));
  }
  Node* copy = builder.add(op::Clone{builder.term(tuple)}, Type::of(kTuple));
  builder.add(op::Store{copy, change.value, offset_of_word(position + 1)});
  place.write(copy);
}

Node* cons(Builder& builder, Node* head, Node* tail) {
  return builder.add(op::Build{builder.nodes({head, tail}), Term::kConsTag}, Type::of(kCons));
}

void make_cons(Builder& builder, const Value& head, const Value& tail, Target list) {
  list.write(cons(builder, builder.term(head), builder.term(tail)));
}

void make_tuple_of(Builder& builder, Target tuple, const Vector<Value>& elements) {
  tuple.write(build_tuple(builder, builder.terms(elements)));
}

void update_tuple(Builder& builder, const Value& tuple, uint64_t arity, Target updated,
                  const Repeated<uint64_t, Value>& updates) {
  Vector<ElementChange> changes(&builder.graph.arena);
  for (const auto& [position, value] : updates) changes.push_back({position, builder.term(value)});
  updated.write(rebuild_tuple(builder, tuple, arity, changes));
}

void make_fun(Builder& builder, const Lambda* lambda, Target fun, const Vector<Value>& environment) {
  const Term header = Term::header(Kind::fun, environment.size() + 1, static_cast<uint8_t>(lambda->arity));
  if (environment.empty()) {
    const Fun literal{header, lambda};
    return fun.write(builder.constant(builder.graph.unit.owner().add_literal(Term::object(&literal))));
  }
  const std::span<Node*> words = builder.graph.make_array<Node*>(kFunEnvironment + environment.size());
  words[0] = builder.word(header.bits());
  words[kFunTarget] = builder.address_of(lambda);
  std::ranges::copy(builder.terms(environment), words.subspan(kFunEnvironment).begin());
  fun.write(build(builder, words, Type::shaped(kFun, lambda->arity, Term::from_pointer(lambda))));
}

constexpr Translation kRows[] = {
    translation<Opcode::GetHead, get_list_part<0>, settle_list_part<0>>(),
    translation<Opcode::GetTail, get_list_part<1>, settle_list_part<1>>(),
    translation<Opcode::GetList, get_list>(),
    translation<Opcode::GetElement, get_element, settle_element>(),
    translation<Opcode::SetElement, set_element>(),
    translation<Opcode::MakeCons, make_cons>(),
    translation<Opcode::MakeTuple, make_tuple_of>(),
    translation<Opcode::UpdateTuple, update_tuple>(),
    translation<Opcode::MakeFun, make_fun>(),
};

}  // namespace

std::span<const Translation> object_translations() { return kRows; }

std::optional<Value> known_word(Builder& builder, const Value& object, size_t index) {
  if (index == 1 && object.type.kinds == kTuple && !object.type.tag.is_none()) return builder.constant(object.type.tag);
  const Node* source = source_of_word(object.node, index);
  if (source->is<op::Build>() || source->is<op::Rebuild>()) {
    const auto words = source->is<op::Build>() ? source->as<op::Build>().words : source->as<op::Rebuild>().words;
    return index < words.size() ? std::optional(builder.current(words[index])) : std::nullopt;
  }
  if (source->is_constant() && !source->is_float) {
    const std::optional<Term> word = word_of_constant(source->constant(), index);
    return word ? std::optional<Value>(builder.constant(*word)) : std::nullopt;
  }
  const KnownWord* known = builder.state.find_word(source, index);
  if (known == nullptr || (!known->node->is_constant() && builder.state.holder_of(known->node) == nullptr)) {
    return std::nullopt;
  }
  return builder.current({known->node, known->type});
}

// A word that no register holds any more is loaded again, which costs less than keeping it. Its type still holds.
Value load(Builder& builder, const Value& object, size_t index, const Type& type) {
  if (const std::optional<Value> known = known_word(builder, object, index)) return *known;
  const Node* source = source_of_word(object.node, index);
  const KnownWord* earlier = builder.state.find_word(source, index);
  // Reading from the original lets a copy be dropped, if nothing else wants it.
  Node* from = builder.term(object);
  while (from != source && from->is<op::Rebuild>() && builder.was_made_since_call(*from))
    from = from->as<op::Rebuild>().original;
  const int32_t offset = offset_of_word(index, object.type.kinds == kCons ? Term::kConsTag : Term::kObjectTag);
  Node* word = builder.add(op::Load{from, offset}, earlier != nullptr ? earlier->type.both(type) : type);
  builder.state.remember({source, index, word, word->type});
  return word;
}

Node* build(Builder& builder, std::span<Node*> words, const Type& type) {
  return builder.add(op::Build{words, Term::kObjectTag}, type);
}

Node* build_tuple(Builder& builder, std::span<Node* const> elements) {
  const bool is_tagged = !elements.empty() && elements[0]->is_constant() && elements[0]->constant().is_atom();
  const std::span<Node*> words = builder.graph.make_array<Node*>(1 + elements.size());
  words[0] = builder.header(Kind::tuple, elements.size());
  std::ranges::copy(elements, words.begin() + 1);
  return build(builder, words,
               Type::shaped(kTuple, elements.size(), is_tagged ? elements[0]->constant() : Term::none()));
}

Node* build_list(Builder& builder, std::span<Node* const> elements) {
  Node* list = builder.constant(Term::nil());
  for (size_t index = elements.size(); index-- > 0;) list = cons(builder, elements[index], list);
  return list;
}

// An update that follows another starts from what that started from, so that the first may be dropped.
Node* rebuild(Builder& builder, const Value& original, std::span<Node*> words, const Type& type) {
  Node* source = builder.term(original);
  const auto take_words = [&](std::span<Node*> earlier) {
    if (earlier.size() != words.size() || !builder.was_made_since_call(*source)) return false;
    for (size_t index = 0; index < words.size(); ++index) {
      if (words[index] == nullptr) words[index] = earlier[index];
    }
    return true;
  };
  if (source->is<op::Build>() && take_words(source->as<op::Build>().words)) return build(builder, words, type);
  if (source->is<op::Rebuild>() && take_words(source->as<op::Rebuild>().words)) {
    source = source->as<op::Rebuild>().original;
  }
  return builder.add(op::Rebuild{source, words}, type);
}

Node* rebuild_tuple(Builder& builder, const Value& tuple, size_t arity, std::span<const ElementChange> changes) {
  const std::span<Node*> words = builder.graph.make_array<Node*>(1 + arity);
  words[0] = builder.header(Kind::tuple, arity);
  Term tag = tuple.type.kinds == kTuple ? tuple.type.tag : Term::none();
  for (const auto& [position, value] : changes) {
    if (position < arity) words[1 + position] = value;
    if (position == 0) tag = Term::none();
  }
  if (!tag.is_none() && arity > 0) words[1] = builder.constant(tag);
  return rebuild(builder, tuple, words, Type::shaped(kTuple, arity, tag));
}

}  // namespace clause::jit
