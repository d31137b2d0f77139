// vm/memory/references.h: fresh references, and resources: references that keep a C++ object alive.
//
// Threads: any.
#pragma once

#include <typeinfo>

#include "vm/memory/heap.h"

namespace clause {

// A positive small, greater than every earlier one.
Term next_reference_number();

// `owner` is the pid that the reference can be an alias of, or [].
inline Term reference_with_number(Heap& heap, Term number, Term owner = Term::nil()) {
  Term* words = heap.object(Kind::reference, Reference::kWords - 1);
  words[1] = number;
  words[2] = owner;
  return Term::object(words);
}

inline Term make_reference(Heap& heap) { return reference_with_number(heap, next_reference_number()); }

// The reference that a number from outside stands for (binary_to_term, list_to_ref): the resource, if it still exists.
Term find_reference(Heap& heap, Term number, Term owner = Term::nil());

// Whichever thread drops the last count runs the destructor, perhaps in the middle of a collection.
class Resource : public Shared {
public:
  Term number() const { return number_; }

protected:
  Resource() = default;
  void destroy() override;

private:
  friend Term make_resource(Heap& heap, Resource* resource);
  Term number_ = next_reference_number();
  std::atomic<bool> findable_{false};
};

// Takes over one of the caller's counts: make_resource(heap, new Pattern(...)). To make another term for the same
// resource, retain() it first.
Term make_resource(Heap& heap, Resource* resource);

// Null unless the term is a resource of exactly this class. The term keeps the object alive.
template <class T>
T* resource_of(Term term) {
  if (!term.is(Kind::resource)) return nullptr;
  Shared* shared = term.as<Handle>().shared;
  return typeid(*shared) == typeid(T) ? static_cast<T*>(shared) : nullptr;
}

}  // namespace clause
