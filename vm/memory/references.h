// vm/memory/references.h: fresh references, and resources: references that keep a C++ object alive.
//
// Threads: any.
#pragma once

#include <algorithm>
#include <typeinfo>

#include "vm/memory/heap.h"

namespace clause {

// Numbers references with no counter that schedulers share. Each scheduler has a lane of the numbers, and a logical
// clock that says how far along it is. Processes and signals carry it along, as a Lamport clock, so references still
// come in causal order.
class ReferenceClock {
public:
  // Before any scheduler runs.
  static void create_lanes(size_t schedulers) { lanes_ = static_cast<int64_t>(schedulers) + 1; }
  static void use_lane_on_this_thread(size_t scheduler);
  // Gives a number of no scheduler if another thread made the reference.
  static size_t scheduler_of(Term number) { return static_cast<size_t>(number.as_small() % lanes_) - 1; }

  static int64_t now() { return time_; }
  static void advance_to(int64_t time) { time_ = std::max(time_, time); }

private:
  friend Term next_reference_number();
  static inline constinit int64_t lanes_ = 1;
  static inline constinit thread_local int64_t lane_ = 0;  // which all other threads share
  static inline constinit thread_local int64_t time_ = 0;
};

// A positive small, unique, and greater than every earlier one of this process or of those that signalled it.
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
[[gnu::always_inline]] inline T* resource_of(Term term) {
  if (!term.is(Kind::resource)) return nullptr;
  Shared* shared = term.as<Handle>().shared;
  return typeid(*shared) == typeid(T) ? static_cast<T*>(shared) : nullptr;
}

}  // namespace clause
