// vm/builtins/subtraction.cpp: Left -- Right, in linear time.
//
// The shorter list is indexed. Then the elements of Right are counted in that index, and Left is filtered by the
// counts.
#include <algorithm>

#include "vm/builtins/list_stretches.h"
#include "vm/data/bitstrings.h"
#include "vm/data/compare.h"
#include "vm/data/hash.h"
#include "vm/data/lists.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

// The usual subtraction: a few immediates, from a short list. Which elements go is hard to predict, so no branch
// depends on it. Gives none() for any other.
Term subtract_few(Context& context, Term left, Term right) {
  constexpr size_t kMostUnwanted = 16, kLongest = 64;
  Term unwanted[kMostUnwanted];
  size_t count = 0;
  for (; right.is_cons() && count < kMostUnwanted && right.head().is_immediate(); right = right.tail()) {
    unwanted[count++] = right.head();
  }
  if (!right.is_nil()) return Term::none();

  Term kept[kLongest];
  size_t length = 0;
  uint32_t remaining = (uint32_t{1} << count) - 1;
  for (size_t seen = 0; left.is_cons() && seen < kLongest; left = left.tail(), ++seen) {
    uint32_t matches = 0;
    for (size_t index = 0; index < count; ++index) matches = 2 * matches + unwanted[index].same_word(left.head());
    matches &= remaining;
    remaining ^= matches & (0 - matches);
    kept[length] = left.head();
    length += matches == 0;
  }
  if (!left.is_nil()) return Term::none();
  charge_steps(context, length * count);
  return context.heap.list_of({kept, length});
}

// How many of each element are still to be dropped. So that it outlasts a collection, it lies in the heap: a tuple of
// the elements, and a binary that only this changes. That is a table with open addressing or, if they are few, a row
// that is searched from its start.
class Tally {
public:
  struct Slot {
    uint32_t position;  // in the tuple, from one; zero if the slot is free
    uint32_t count;
  };

  // The elements are still to be added.
  static Tally with_room_for(Heap& heap, Term list, size_t length) {
    Term* words = heap.object(Kind::tuple, length);
    for (size_t position = 1; position <= length; ++position, list = list.tail()) words[position] = list.head();
    const size_t bytes = sizeof(Slot) * (length < kRowSlots ? kRowSlots : std::bit_ceil(2 * length));
    const NewBitstring slots = allocate_binary(heap, bytes);
    std::fill_n(slots.data, bytes, 0);
    return {Term::object(words), slots.term};
  }

  Tally(Term elements, Term slots) : elements_(elements), binary_(slots) {
    const Binary bytes(slots);
    slots_ = {reinterpret_cast<Slot*>(const_cast<uint8_t*>(bytes.data())), bytes.size() / sizeof(Slot)};
  }

  Term elements() const { return elements_; }
  Term slots() const { return binary_; }
  size_t steps_per_search() const { return slots_.size() == kRowSlots ? 1 : 8; }

  Slot& add(size_t position) {
    Slot& slot = find(elements_.words()[position]);
    slot.position = static_cast<uint32_t>(position);
    return slot;
  }

  // Gives a free slot if the element has none.
  Slot& find(Term element) {
    for (size_t index = slots_.size() == kRowSlots ? 0 : hash_term(element);; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.position == 0 || same(elements_.words()[slot.position], element)) return slot;
    }
  }

private:
  static constexpr size_t kRowSlots = 8;
  Term elements_;
  Term binary_;
  std::span<Slot> slots_;
};

class Subtraction {
public:
  static Result start(Context& context, Term left, Term right) {
    size_t length = 0;
    Term left_rest = left;
    Term right_rest = right;
    for (; left_rest.is_cons() && right_rest.is_cons(); ++length) {
      left_rest = left_rest.tail();
      right_rest = right_rest.tail();
    }
    if (!left_rest.is_list() || !right_rest.is_list()) return badarg();
    charge_steps(context, 3 * length);
    const bool indexes_left = right_rest.is_cons();
    Subtraction subtraction(context, left, right,
                            Tally::with_room_for(context.heap, indexes_left ? left : right, length));
    // Indexing Right counts it too.
    subtraction.to_drop_ = indexes_left ? 0 : length;
    subtraction.rest_ = indexes_left ? right : Term::nil();
    return subtraction.index();
  }

private:
  Subtraction(Context& context, Term left, Term right, Tally tally)
      : context_(context), left_(left), right_(right), tally_(tally) {}

  Result index() {
    const size_t length = Tuple(tally_.elements()).arity();
    const size_t count = std::min(length - indexed_, kStretch / tally_.steps_per_search());
    for (size_t done = 0; done < count; ++done) tally_.add(++indexed_).count += rest_.is_nil() ? 1 : 0;
    charge_steps(context_, count * tally_.steps_per_search());
    return indexed_ < length ? yield_to<&Subtraction::index>() : count_right();
  }

  Result count_right() {
    const auto count = [this](Term element) {
      Tally::Slot& slot = tally_.find(element);
      if (slot.position == 0) return true;
      ++slot.count;
      ++to_drop_;
      return true;
    };
    rest_ = walk_stretch(context_, rest_, count, tally_.steps_per_search());
    if (rest_.is_cons()) return yield_to<&Subtraction::count_right>();
    if (!rest_.is_nil()) return refuse();
    rest_ = left_;
    return filter_left();
  }

  Result filter_left() {
    const auto filter = [this](Term element) {
      if (to_drop_ == 0) return false;
      Tally::Slot& slot = tally_.find(element);
      if (slot.count == 0) {
        kept_ = context_.heap.cons(element, kept_);
      } else {
        --slot.count;
        --to_drop_;
      }
      return true;
    };
    rest_ = walk_stretch(context_, rest_, filter, tally_.steps_per_search());
    if (rest_.is_cons() && to_drop_ > 0) return yield_to<&Subtraction::filter_left>();
    tail_ = rest_;
    return check_tail();
  }

  // What follows the last element to go is shared with the result.
  Result check_tail() {
    rest_ = skip_stretch(context_, rest_);
    if (rest_.is_cons()) return yield_to<&Subtraction::check_tail>();
    if (!rest_.is_nil()) return refuse();
    if (has_yielded_) return context_.tail_call("lists"_atom, "reverse"_atom, {kept_, tail_});
    for (const Term element : ListElements(kept_)) tail_ = context_.heap.cons(element, tail_);
    return tail_;
  }

  Result refuse() { return has_yielded_ ? badarg_in<"erlang", "--">(context_, left_, right_) : badarg(); }

  enum StateField : uint8_t { kLeft, kRight, kElements, kSlots, kIndexed, kToDrop, kRest, kKept, kTail };

  template <Result (Subtraction::*Next)()>
  Result yield_to() {
    const Term state = context_.heap.tuple(left_, right_, tally_.elements(), tally_.slots(), natural(indexed_),
                                           natural(to_drop_), rest_, kept_, tail_);
    return continue_with<resume<Next>, "erlang", "--">(context_, {state});
  }

  template <Result (Subtraction::*Next)()>
  static Result resume(Context& context, Tuple state) {
    Subtraction subtraction(context, state[kLeft], state[kRight], Tally(state[kElements], state[kSlots]));
    subtraction.has_yielded_ = true;
    subtraction.indexed_ = Natural(state[kIndexed]).value;
    subtraction.to_drop_ = Natural(state[kToDrop]).value;
    subtraction.rest_ = state[kRest];
    subtraction.kept_ = state[kKept];
    subtraction.tail_ = state[kTail];
    return (subtraction.*Next)();
  }

  Context& context_;
  const Term left_;
  const Term right_;
  Tally tally_;
  bool has_yielded_ = false;
  size_t indexed_ = 0;
  size_t to_drop_ = 0;       // the sum of the counts
  Term rest_ = Term::nil();  // of the list that is being walked
  Term kept_ = Term::nil();  // the latest first
  Term tail_ = Term::nil();
};

Result subtract(Context& context, Term left, Term right) {
  const Term difference = subtract_few(context, left, right);
  return difference.is_none() ? Subtraction::start(context, left, right) : difference;
}

constexpr Builtin kBuiltins[] = {builtin<subtract>("erlang", "--"), builtin<subtract>("erlang", "subtract")};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
