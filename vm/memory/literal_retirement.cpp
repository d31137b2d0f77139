#include "vm/memory/literal_retirement.h"

#include <algorithm>
#include <unordered_map>

#include "vm/exec/frames.h"
#include "vm/memory/collector.h"
#include "vm/memory/literals.h"
#include "vm/memory/parcel.h"

namespace clause {
namespace {

class Copier final : public RootVisitor {
public:
  Copier(Heap& heap, std::span<const std::span<Term>> blocks) : heap_(heap), blocks_(blocks) {}

  // Takes roots, or whole objects laid end to end.
  void visit(std::span<Term> words) override {
    for (size_t index = 0; index < words.size(); ++index) {
      Term& word = words[index];
      if (word.is_header() && word.header_kind() >= Kind::heap_bits) index += word.header_size();
      if (word.is_immediate() || !is_literal(word) || !is_retired(word)) continue;
      const auto [copy, is_new] = copies_.try_emplace(word.bits());
      if (is_new) copy->second = copy_term(heap_, word);
      word = copy->second;
    }
  }

  bool has_copied() const { return !copies_.empty(); }

private:
  bool is_retired(Term pointer) const {
    const Term* address = pointer.is_cons() ? pointer.cell() : pointer.words();
    const auto after =
        std::upper_bound(blocks_.begin(), blocks_.end(), address,
                         [](const Term* wanted, std::span<Term> block) { return wanted < block.data(); });
    return after != blocks_.begin() && address < after[-1].data() + after[-1].size();
  }

  Heap& heap_;
  std::span<const std::span<Term>> blocks_;
  std::unordered_map<uint64_t, Term> copies_;
};

}  // namespace

void copy_out_literals(Context& context, std::span<const std::span<Term>> blocks) {
  // Only the old space can be read from end to end.
  if (context.heap.young_words() != 0) collect_garbage(context, Collection::needed);
  Copier copier(context.heap, blocks);
  visit_stack_roots(context.stack, copier);
  context.visit_roots(copier);
  copier.visit(old_space_of(context.heap));
  // Old objects now point to young ones, which only a full collection allows for.
  if (copier.has_copied()) collect_garbage(context, Collection::full);
}

}  // namespace clause
