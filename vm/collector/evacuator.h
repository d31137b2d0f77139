// vm/collector/evacuator.h: the inner loop of a collection, which moves what some roots lead to and leaves forwarding
// pointers behind. It goes depth first, so that the parts of a list or a tree end up in the order in which they are
// read.
//
// Threads: each is a local variable.
#pragma once

#include "vm/collector/collector.h"
#include "vm/memory/literals.h"
#include "vm/memory/object_words.h"
#include "vm/memory/pending_slots.h"

namespace clause {

class Watermarks;

class Evacuator final : public RootVisitor {
public:
  // A term's address says where it goes. Literals always stay.
  struct Plan {
    AddressRange kept;
    AddressRange promoted[2];  // to the old space; all else goes to the survivor space

    bool moves(Term word, AddressRange literals) const { return kept.is_left_by(word) && !literals.contains(word); }
    bool promotes(Term term) const { return promoted[0].contains(term) || promoted[1].contains(term); }
  };

  // Each space must have room for all that the plan could send there.
  Evacuator(const Plan& plan, Term* survivor_top, Term* old_top) : plan_(plan), tops_{survivor_top, old_top} {}

  void visit(std::span<Term> roots) override;
  void visit_stack(Watermarks& watermarks);

  Term* survivor_top() const { return tops_[0]; }
  Term* old_top() const { return tops_[1]; }
  size_t root_words() const { return root_words_; }

private:
  template <class ForEachRoot>
  void visit_each(ForEachRoot for_each_root);
  void follow_pending(Term** next);
  void finish_match_context(Term* copy);

  const Plan plan_;
  Term* tops_[2];
  size_t root_words_ = 0;
  PendingSlots pending_;
};

}  // namespace clause
