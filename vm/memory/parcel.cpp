// vm/memory/parcel.cpp: measures and copies terms, into heaps and out of them.
//
// A copy's size is known only once the term has been walked. So the one walk copies into whatever room is at hand: the
// rest of a nursery, or the thread's staging area. It notes where it writes pointers, so the words then move to their
// place by memcpy, and only those need adjusting. A term that is larger than the staging area is measured first.
#include "vm/memory/parcel.h"

#include <memory>
#include <new>

#include "vm/memory/literals.h"
#include "vm/memory/long_walk.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/object_words.h"
#include "vm/memory/pending_slots.h"
#include "vm/memory/shared_parts.h"
#include "vm/memory/small_blocks.h"
#include "vm/support/short_copies.h"

namespace clause {
namespace {

constexpr size_t kRoomWorthTrying = 64;

struct StagingArea {
  static constexpr size_t kWords = UINT16_MAX;
  uint16_t places[1 + kWords];  // the first is for the root, which lies elsewhere
  Term words[kWords];
};

constinit thread_local StagingArea* staging_area = nullptr;

[[gnu::noinline]] void create_staging_area() {
  thread_local const auto owner = std::make_unique_for_overwrite<StagingArea>();
  staging_area = owner.get();
}

// A walk tells one of these where it has written each pointer.

struct IgnoredPlaces {
  void note(const Term* /*slot*/) {}
};

struct StagedPlaces {
  const Term* words;
  uint16_t* next;
  void note(const Term* slot) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(slot) - reinterpret_cast<uintptr_t>(words);
    *next++ = static_cast<uint16_t>(offset / sizeof(Term));
  }
};

// A walk copies what a word points to unless it lies in `left_out`, or has_copy() replaces the word.

struct CopyAll {
  static constexpr AddressRange left_out{};
  static bool has_copy(Term& /*slot*/, Term /*new_copy*/) { return false; }
};

struct CopyAllBut {
  AddressRange left_out;
  static bool has_copy(Term& /*slot*/, Term /*new_copy*/) { return false; }
};

// While some literals are being freed, the others must be told from them one by one.
struct CopyRetiredLiterals {
  static constexpr AddressRange left_out{};
  static bool has_copy(Term& slot, Term /*new_copy*/) { return is_literal(slot) && LiteralSharing::allows(slot); }
};

struct CopyEachPartOnce {
  static constexpr AddressRange left_out{};
  SharedParts& parts;

  bool has_copy(Term& slot, Term new_copy) const {
    Term* const known = parts.copy_of(slot);
    if (known == nullptr) return false;
    if (known->is_none()) {
      *known = new_copy;
      return false;
    }
    slot = *known;
    return true;
  }
};

template <class Walk>
[[gnu::always_inline]] inline auto with_rule(Literals literals, Walk walk) {
  if (literals == Literals::copy || !LiteralSharing::allows_any()) return walk(CopyAll{});
  if (!LiteralSharing::allows_all()) [[unlikely]] {
    return walk(CopyRetiredLiterals{});
  }
  return walk(CopyAllBut{{literal_range.start, literal_range.size}});
}

// Copies depth first, so that the parts of a list or a tree lie in the order in which they are read. Gives false if the
// room is too small.
template <class Rule, class Places>
[[gnu::always_inline]] inline bool walk_and_copy(std::span<Term> room, Term original, Rule rule, Places& places,
                                                 CopiedWords& result) {
  const auto point = [&](Term* slot, Term copy) {
    *slot = copy;
    places.note(slot);
  };
  Term& root = result.root = original;
  Term* top = room.data();
  Term* const end = top + room.size();
  Handle* handles = nullptr;
  PendingSlots pending;
  Term** next = pending.empty();
  for (Term* slot = rule.left_out.is_left_by(root) ? &root : nullptr; slot != nullptr; slot = *--next) {
    Term term = *slot;
    while (term.is_cons()) {
      if (rule.has_copy(*slot, Term::cons(top))) goto followed;
      if (end - top < 2) return false;
      const Term head = term.head(), tail = term.tail();
      Term* const cell = std::exchange(top, top + 2);
      cell[0] = head;
      cell[1] = tail;
      point(slot, Term::cons(cell));
      if (rule.left_out.is_left_by(head)) {
        if (rule.left_out.is_left_by(tail)) {
          next = pending.reserve(next, 1);
          *next++ = cell + 1;
        }
        slot = cell;
        term = head;
      } else if (rule.left_out.is_left_by(tail)) {
        slot = cell + 1;
        term = tail;
      } else {
        goto followed;
      }
    }
    if (!rule.has_copy(*slot, Term::object(top))) {
      const Term* const words = term.words();
      const Term header = words[0];
      const size_t size = header.header_size();
      if (reinterpret_cast<uintptr_t>(top) + size * sizeof(Term) >= reinterpret_cast<uintptr_t>(end)) return false;
      Term* const copy = std::exchange(top, top + 1 + size);
      point(slot, Term::object(copy));
      copy[0] = header;
      const bool is_unusual = header.header_kind() >= Kind::resource;
      if (is_unusual && is_raw_header(header)) {
        copy_few_words(copy + 1, words + 1, size);
      } else if (is_unusual && is_handle_header(header)) {
        const auto& original = term.as<Handle>();
        const Term detail = header.header_kind() == Kind::handle ? Handle::kSealed : original.detail;
        handles = new (copy) Handle{header, original.shared, handles, detail};
      } else {
        for (size_t index = size; index > 0; --index) {
          const Term word = copy[index] = words[index];
          if (!rule.left_out.is_left_by(word)) continue;
          next = pending.reserve(next, 1);
          *next++ = copy + index;
        }
      }
    }
  followed:;
  }
  result.count = static_cast<size_t>(top - room.data());
  result.handles = handles;
  return true;
}

[[gnu::always_inline]] inline bool copy_into(std::span<Term> room, Term term, Literals literals, CopiedWords& result) {
  IgnoredPlaces places;
  return with_rule(literals, [&](auto rule) __attribute__((always_inline)) {
    return walk_and_copy(room, term, rule, places, result);
  });
}

[[gnu::noinline]] void copy_measured(const CopiedWords& source, Literals literals, Term* destination,
                                     CopiedWords& result) {
  copy_into({destination, source.count}, source.root, literals, result);
}

void copy_into(Term* destination, Term term, SharedParts& parts, CopiedWords& result) {
  IgnoredPlaces places;
  walk_and_copy({destination, parts.words()}, term, CopyEachPartOnce{parts}, places, result);
}

template <class Rule>
size_t measure(Term root, Rule rule) {
  LongWalk walk({&root, 1}, LongWalk::Purpose::copy);
  PendingSlots pending;
  Term** next = pending.empty();
  for (Term* slot = rule.left_out.is_left_by(root) ? &root : nullptr; slot != nullptr; slot = *--next) {
    Term term = *slot;
    // The cells of a long string need no stack.
    for (; term.is_cons() && term.head().is_immediate() && rule.left_out.is_left_by(term.tail()); term = term.tail()) {
      if (rule.has_copy(term, Term::none())) break;
      walk.count(2);
    }
    if (rule.has_copy(term, Term::none())) continue;
    walk.count(term.is_cons() ? 2 : 1 + term.words()->header_size());
    const std::span<const Term> parts = parts_of(term);
    next = pending.reserve(next, parts.size());
    for (size_t index = parts.size(); index-- > 0;) {
      if (rule.left_out.is_left_by(parts[index])) *next++ = const_cast<Term*>(&parts[index]);
    }
  }
  return walk.words();
}

// For words that have been copied to `destination`, with their pointers adjusted.
[[gnu::always_inline]] inline void describe_move(const CopiedWords& source, Term* destination, CopiedWords& result) {
  const Term* const words = source.start();
  result.root = Term::from_bits(reinterpret_cast<uint64_t>(destination) + source.root.tag());
  result.count = source.count;
  result.handles = source.handles;
  for (Handle** link = &result.handles; *link != nullptr; link = &(*link)->next) {
    *link = reinterpret_cast<Handle*>(destination + (&(*link)->header - words));
  }
}

// These three copy the words elsewhere, and adjust the pointers among them.
[[gnu::always_inline]] inline void relocate(const CopiedWords& source, PointerPlaces places, Term* destination,
                                            CopiedWords& result) {
  const Term* const words = source.start();
  const uint64_t distance = reinterpret_cast<uint64_t>(destination) - reinterpret_cast<uint64_t>(words);
  copy_words(destination, words, source.count);
  for (const uint16_t place : places) destination[place] = Term::from_bits(words[place].bits() + distance);
  describe_move(source, destination, result);
}

// `pointers` has a bit for each word.
[[gnu::always_inline]] inline void relocate_short(std::span<const Term> words, uint64_t pointers, Term* destination) {
  const uint64_t distance = reinterpret_cast<uint64_t>(destination) - reinterpret_cast<uint64_t>(words.data());
  copy_words(destination, words.data(), words.size());
  for (; pointers != 0; pointers &= pointers - 1) {
    const int place = std::countr_zero(pointers);
    destination[place] = Term::from_bits(words[place].bits() + distance);
  }
}

void relocate_by_scanning(const CopiedWords& source, Term* destination, CopiedWords& result) {
  const std::span<const Term> words(source.start(), source.count);
  const AddressRange range = AddressRange::of(words);
  const uint64_t distance = reinterpret_cast<uint64_t>(destination) - range.start;
  for (size_t index = 0; index < words.size(); ++index) {
    const Term word = words[index];
    if (range.contains(word) && !word.is_immediate()) {
      destination[index] = Term::from_bits(word.bits() + distance);
      continue;
    }
    destination[index] = word;
    if (is_raw_header(word)) [[unlikely]] {
      copy_few_words(destination + index + 1, words.data() + index + 1, word.header_size());
      index += word.header_size();
    }
  }
  describe_move(source, destination, result);
}

void retain_all(Handle* handle) {
  for (; handle != nullptr; handle = handle->next) handle->shared->retain();
}

void adopt_all(Heap& heap, Handle* handle) {
  while (handle != nullptr) heap.adopt(*std::exchange(handle, handle->next));
}

// For a new copy in that heap.
Term take_counts(Heap& heap, const CopiedWords& copy) {
  retain_all(copy.handles);
  adopt_all(heap, copy.handles);
  return copy.root;
}

Term copy_by_scanning(Heap& heap, const CopiedWords& source) {
  CopiedWords copy;
  relocate_by_scanning(source, heap.allocate(source.count), copy);
  return take_counts(heap, copy);
}

}  // namespace

size_t copied_size(Term term, Literals literals) {
  return with_rule(literals, [&](auto rule) { return measure(term, rule); });
}

void StagedTerm::stage(Term term) {
  const Literals literals = literals_;
  if (staging_area == nullptr) create_staging_area();
  StagingArea& area = *staging_area;
  is_staged_ = with_rule(literals, [&](auto rule) __attribute__((always_inline)) {
    StagedPlaces places{area.words, area.places};
    const bool fits = walk_and_copy(area.words, term, rule, places, copy_);
    places_ = {area.places + 1, std::max(places.next, area.places + 1)};
    return fits;
  });
  if (!is_staged_) copy_ = {term, copied_size(term, literals)};
}

[[gnu::always_inline]] inline void StagedTerm::place(Term* destination, CopiedWords& result) const {
  if (copy_.count == 0) {
    result.root = copy_.root;
  } else if (is_staged_) [[likely]] {
    relocate(copy_, places_, destination, result);
  } else {
    copy_measured(copy_, literals_, destination, result);
  }
}

Term copy_term(Heap& heap, Term term, Literals literals) {
  if (term.is_immediate()) return term;
  if (is_short_flat_tuple(term)) {
    const size_t count = 1 + Tuple(term).arity();
    Term* const words = heap.allocate(count);
    copy_words(words, term.words(), count);
    return Term::object(words);
  }
  CopiedWords copy;
  if (const std::span<Term> room(heap.top, heap.limit);
      room.size() >= kRoomWorthTrying && copy_into(room, term, literals, copy)) {
    heap.top += copy.count;
  } else {
    const StagedTerm staged(term, literals);
    staged.place(heap.allocate(staged.words()), copy);
  }
  return take_counts(heap, copy);
}

Term copy_term(Heap& heap, Term term, SharedParts& parts) {
  CopiedWords copy;
  copy_into(heap.allocate(parts.words()), term, parts, copy);
  return take_counts(heap, copy);
}

PackedTerm::PackedTerm(Term term, SharedParts& parts) {
  copy_into(reinterpret_cast<Term*>(this + 1), term, parts, copy_);
  retain_all(copy_.handles);
}

PackedTerm::PackedTerm(const StagedTerm& staged, Term* words) {
  staged.place(words, copy_);
  retain_all(copy_.handles);
}

Term PackedTerm::copy_to(Heap& heap) const { return copy_.count == 0 ? copy_.root : copy_by_scanning(heap, copy_); }

Term PackedTerm::move_to(Heap& heap, PointerPlaces places) {
  if (copy_.count == 0) return copy_.root;
  CopiedWords moved;
  relocate(copy_, places, heap.allocate(copy_.count), moved);
  copy_.handles = nullptr;
  adopt_all(heap, moved.handles);
  return moved.root;
}

Term PackedTerm::move_fragment_to(Heap& heap) {
  heap.adopt_fragment(copy_.start());
  adopt_all(heap, std::exchange(copy_.handles, nullptr));
  return copy_.root;
}

PackedObject::PackedObject(const StagedTerm& staged) {
  Term* const words = reinterpret_cast<Term*>(this + 1);
  if (is_short(staged)) [[likely]] {
    uint64_t pointers = 0;
    for (const uint16_t place : staged.pointer_places()) pointers |= uint64_t{1} << place;
    short_count_ = staged.words();
    detail_ = pointers;
    relocate_short({staged.copy_.start(), staged.words()}, pointers, words);
    return;
  }
  CopiedWords copy;
  staged.place(words, copy);
  retain_all(copy.handles);
  short_count_ = 0;
  detail_ = copy.count;
  words[copy.count] = Term::from_pointer(copy.handles);
}

Term PackedObject::copy_to(Heap& heap) const {
  if (short_count_ == 0) [[unlikely]] {
    return copy_by_scanning(heap, {term(), detail_, handles()});
  }
  Term* const copy = heap.allocate(short_count_);
  relocate_short({first_word(), short_count_}, detail_, copy);
  return Term::object(copy);
}

void Parcel::pack(Term term) {
  const StagedTerm staged(term, Literals::copy);
  claim_memory(staged.words() * sizeof(Term));
  void* memory = SmallBlocks::allocate(sizeof(PackedTerm) + staged.words() * sizeof(Term));
  word_ = Term::object(new (memory) PackedTerm(staged));
}

void Parcel::destroy() {
  const size_t bytes = sizeof(PackedTerm) + packed()->words() * sizeof(Term);
  packed()->~PackedTerm();
  SmallBlocks::free(packed(), bytes);
}

}  // namespace clause
