// vm/collector/evacuator.cpp: moves live terms.
//
// A moved object's header is replaced by the new term. A moved list cell has a mark as its head, and the new term as
// its tail.
// Threads: see the header.
#include "vm/collector/evacuator.h"

#include "vm/collector/stack_roots.h"

namespace clause {
namespace {

constexpr size_t kRootsAtOnce = 64;

AddressRange literals() { return {literal_range.start, literal_range.size}; }

}  // namespace

template <class ForEachRoot>
void Evacuator::visit_each(ForEachRoot for_each_root) {
  const Plan plan = plan_;
  const AddressRange constant = literals();
  Term** next = pending_.empty();
  Term** enough = next + kRootsAtOnce;
  for_each_root([&](Term& root) {
    if (!plan.moves(root, constant)) return;
    *next++ = &root;
    if (next != enough) return;
    follow_pending(next);
    next = pending_.empty();
    enough = next + kRootsAtOnce;
  });
  follow_pending(next);
}

void Evacuator::visit(std::span<Term> roots) {
  root_words_ += roots.size();
  visit_each([roots](auto visit_root) {
    for (Term& root : roots) visit_root(root);
  });
}

void Evacuator::visit_stack(Watermarks& watermarks) {
  visit_each([&](auto visit_root) { root_words_ += watermarks.scan(visit_root); });
}

// Its data may lie within its owner, which holds no terms and so can be moved at once.
[[gnu::noinline]] void Evacuator::finish_match_context(Term* copy) {
  auto& context = *reinterpret_cast<Slice*>(copy);
  if (!plan_.moves(context.owner, literals())) return;
  Term* const owner = context.owner.words();
  if (owner->is_header()) {
    const size_t words = 1 + owner->header_size();
    Term*& top = tops_[plan_.promotes(context.owner)];
    copy_few_words(top, owner, words);
    *owner = Term::object(std::exchange(top, top + words));
  }
  context.owner = *owner;
  if (context.owner.kind() == Kind::heap_bits) context.data = context.owner.as<HeapBits>().data();
}

void Evacuator::follow_pending(Term** next) {
  // Copies, so that stores to the heap do not force these to be loaded again.
  const Plan plan = plan_;
  const AddressRange constant = literals();
  for (Term* slot = *--next; slot != nullptr; slot = *--next) {
    Term term = *slot;
    while (term.is_cons()) {
      Term* const original = term.cell();
      const Term head = original[0], tail = original[1];
      if (head.bits() == Term::kMovedByte) {
        *slot = tail;
        goto followed;
      }
      Term*& top = tops_[plan.promotes(term)];
      Term* const cell = std::exchange(top, top + 2);
      cell[0] = head;
      cell[1] = tail;
      original[0] = Term::from_bits(Term::kMovedByte);
      *slot = original[1] = Term::cons(cell);
      if (plan.moves(head, constant)) {
        if (plan.moves(tail, constant)) {
          next = pending_.reserve(next, 1);
          *next++ = cell + 1;
        }
        slot = cell;
        term = head;
      } else if (plan.moves(tail, constant)) {
        slot = cell + 1;
        term = tail;
      } else {
        goto followed;
      }
    }
    if (Term* const original = term.words(); !original->is_header()) {
      *slot = *original;
    } else {
      const Term header = *original;
      const size_t size = header.header_size();
      Term*& top = tops_[plan.promotes(term)];
      Term* const copy = std::exchange(top, top + 1 + size);
      copy[0] = header;
      *slot = *original = Term::object(copy);
      if (header.header_kind() >= Kind::match_context) {
        copy_few_words(copy + 1, original + 1, size);
        if (header.header_kind() == Kind::match_context) finish_match_context(copy);
        continue;
      }
      next = pending_.reserve(next, size);
      for (size_t index = size; index > 0; --index) {
        const Term word = copy[index] = original[index];
        if (plan.moves(word, constant)) *next++ = copy + index;
      }
    }
  followed:;
  }
}

}  // namespace clause
