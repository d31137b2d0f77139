// vm/jit/translate/objects.h: reading and building list cells and objects, for the other translations.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/translate/translations.h"

namespace clause::jit {

// A word that need not be loaded: the object was built here or is a constant, or a register holds the word already.
std::optional<Value> known_word(Builder& builder, const Value& object, size_t index);

// Only for a word that never changes.
Value load(Builder& builder, const Value& object, size_t index, const Type& type = {});

Node* build(Builder& builder, std::span<Node*> words, const Type& type);
Node* build_tuple(Builder& builder, std::span<Node* const> elements);
Node* build_list(Builder& builder, std::span<Node* const> elements);

// A copy of an object whose size is known. Each word is null unless it changes.
Node* rebuild(Builder& builder, const Value& original, std::span<Node*> words, const Type& type);

struct ElementChange {
  size_t position;  // from zero
  Node* value;
};
Node* rebuild_tuple(Builder& builder, const Value& tuple, size_t arity, std::span<const ElementChange> changes);

}  // namespace clause::jit
