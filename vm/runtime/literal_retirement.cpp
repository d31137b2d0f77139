// vm/runtime/literal_retirement.cpp: has every process let go of retired literals.
//
// Retired literals are freed in batches, each in five steps:
//   1. Messages and spawns stop sharing literals.
//   2. Every scheduler passes a safe point, so none is still sharing, or reading a table's old value.
//   3. Every process copies what it still uses. It cannot be given such a pointer again.
//   4. Every scheduler passes another, since a process that was ending was not asked, and may be sending its reason.
//   5. The blocks are freed, and sharing resumes.
#include "vm/runtime/literal_retirement.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "vm/exec/process_hooks.h"
#include "vm/memory/literals.h"
#include "vm/memory/parcel.h"
#include "vm/runtime/collector.h"
#include "vm/runtime/frames.h"
#include "vm/scheduler/epochs.h"

namespace clause {
namespace {

// A batch visits every process, so it waits until it would free enough.
constexpr size_t kBatchBytes = size_t{2} << 20;
constexpr size_t kBatchBytesPerProcess = 512;
// What a block costs beyond its words, in its head and in the list of those retired.
constexpr size_t kBytesPerBlock = sizeof(PackedTerm) + sizeof(std::span<Term>);

using Blocks = std::vector<std::span<Term>>;

struct Retired {
  std::mutex mutex;
  Blocks blocks;
  size_t bytes = 0;  // with the binaries that they keep alive
  bool batch_under_way = false;
};

Retired& retired() {
  static auto* const all = new Retired;
  return *all;
}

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

// Gives the process its own copy of whatever it uses within these blocks, which are in order of address.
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

size_t weight_of(std::span<const Term> words) {
  size_t bytes = kBytesPerBlock + words.size_bytes();
  for (size_t index = 0; index < words.size(); ++index) {
    if (!words[index].is_header()) continue;
    const Kind kind = words[index].header_kind();
    if (kind == Kind::handle || kind == Kind::resource) bytes += words[index + 1].as_pointer<Shared>()->weight;
    if (kind >= Kind::heap_bits) index += words[index].header_size();
  }
  return bytes;
}

void start_batch_if_due();

void finish_batch(const Blocks& blocks) {
  for (const std::span<Term> words : blocks) free_literal(words);
  {
    const std::lock_guard lock(retired().mutex);
    retired().batch_under_way = false;
    LiteralSharing::suspended = false;
  }
  start_batch_if_due();
}

void start_batch_if_due() {
  Retired& all = retired();
  std::unique_lock lock(all.mutex);
  if (all.batch_under_way || all.bytes < kBatchBytes + process_count() * kBatchBytesPerProcess) return;
  const auto blocks = std::make_shared<Blocks>(std::exchange(all.blocks, {}));
  all.bytes = 0;
  all.batch_under_way = true;
  LiteralSharing::suspended = true;
  lock.unlock();
  std::sort(blocks->begin(), blocks->end(), [](auto left, auto right) { return left.data() < right.data(); });
  retire([blocks] {
    run_on_every_process(
        [blocks](Context& context) {
          move_messages_to_heap(context);
          copy_out_literals(context, *blocks);
        },
        [blocks] { retire([blocks] { finish_batch(*blocks); }); });
  });
}

}  // namespace

void retire_literal(Term literal) {
  if (literal.is_immediate()) return;
  const std::span<Term> words = words_of_literal(literal);
  const size_t weight = weight_of(words);
  {
    const std::lock_guard lock(retired().mutex);
    retired().blocks.push_back(words);
    retired().bytes += weight;
  }
  start_batch_if_due();
}

}  // namespace clause
