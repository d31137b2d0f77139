// vm/collector/literal_retirement.cpp: has every process let go of retired literals.
//
// Retired literals are freed in batches, each in five steps:
//   1. Messages and spawns stop sharing the literals of the batch.
//   2. Every scheduler passes a safe point, so none is still sharing, or reading a table's old value.
//   3. Every process copies what it still uses. It cannot be given such a pointer again.
//   4. Every scheduler passes another, since a process that was ending was not asked, and may be sending its reason.
//   5. The blocks are freed.
#include "vm/collector/literal_retirement.h"

#include <memory>
#include <mutex>
#include <vector>

#include "vm/collector/collector.h"
#include "vm/collector/stack_roots.h"
#include "vm/context/process_hooks.h"
#include "vm/memory/literals.h"
#include "vm/memory/object_words.h"
#include "vm/memory/parcel.h"
#include "vm/memory/shared_parts.h"
#include "vm/scheduler/epochs.h"

namespace clause {
namespace {

// A batch visits every process, so it waits until it would free enough. A resource is always enough: it may hold a
// file or a connection, and its library may be waiting for its destructor.
constexpr size_t kBatchBytes = size_t{2} << 20;
constexpr size_t kBatchBytesPerProcess = 512;
// An ordinary collection gives room to grow, which would multiply the memory of many small, idle processes.
constexpr size_t kSmallHeapWords = 1024;
// What a block costs beyond its words, in its head and in the list of those retired.
constexpr size_t kBytesPerBlock = sizeof(PackedTerm) + sizeof(std::span<Term>);

struct Retired {
  std::mutex mutex;
  std::vector<std::span<Term>> blocks;
  size_t bytes = 0;  // with the binaries that they keep alive
  bool has_resource = false;
};

Retired& retired() {
  static auto* const all = new Retired;
  return *all;
}

// Finds the words that point into retired literals.
class UseFinder final : public RootVisitor {
public:
  explicit UseFinder(const RetiredLiterals& batch) : batch_(batch) {}

  // Takes roots, or whole objects laid end to end.
  void visit(std::span<Term> words) override {
    for (size_t index = 0; index < words.size(); ++index) {
      Term& word = words[index];
      if (is_raw_header(word)) index += word.header_size();
      if (!word.is_immediate() && is_literal(word) && batch_.contain(word)) uses.push_back(&word);
    }
  }

  std::vector<Term*> uses;

private:
  const RetiredLiterals& batch_;
};

// Gives the process its own copy of whatever it uses of the batch.
void copy_out_literals(Context& context, const RetiredLiterals& batch) {
  move_messages_to_heap(context);
  // Only the old space can be read from end to end.
  if (context.heap.young_words() != 0) {
    const bool is_small = context.heap.young_words() + context.heap.old_words() < kSmallHeapWords;
    collect_garbage(context, is_small ? Collection::compact : Collection::promote);
  }
  UseFinder finder(batch);
  visit_stack_roots(context.stack, finder);
  context.visit_roots(finder);
  finder.visit(old_space_of(context.heap));
  if (finder.uses.empty()) return;

  // All in one list, so that parts which several uses have in common are copied once.
  Heap scratch;
  Term used = Term::nil();
  for (size_t index = finder.uses.size(); index-- > 0;) used = scratch.cons(*finder.uses[index], used);
  SharedParts parts(used);
  Term copies = copy_term(context.heap, used, parts);
  for (Term* use : finder.uses) *use = std::exchange(copies, copies.tail()).head();
  // Old objects now point to young ones, which only a full collection allows for.
  collect_garbage(context, Collection::full);
}

struct Weight {
  size_t bytes;
  bool has_resource = false;
};

Weight weight_of(std::span<const Term> words) {
  Weight weight{kBytesPerBlock + words.size_bytes()};
  for (size_t index = 0; index < words.size(); ++index) {
    if (!words[index].is_header()) continue;
    weight.has_resource |= words[index].header_kind() == Kind::resource;
    if (is_handle_header(words[index])) weight.bytes += words[index + 1].as_pointer<Shared>()->weight;
    if (is_raw_header(words[index])) index += words[index].header_size();
  }
  return weight;
}

void start_batch_if_due();

void finish_batch(const std::shared_ptr<const RetiredLiterals>& batch) {
  for (const std::span<Term> words : batch->blocks()) free_literal(words);
  {
    const std::lock_guard lock(retired().mutex);
    LiteralSharing::being_freed = nullptr;
  }
  retire([batch] {});  // time slices that have begun still read it
  start_batch_if_due();
}

void start_batch_if_due() {
  Retired& all = retired();
  std::unique_lock lock(all.mutex);
  const bool is_under_way = LiteralSharing::being_freed != nullptr;
  const bool is_due = all.has_resource || all.bytes >= kBatchBytes + rough_process_count() * kBatchBytesPerProcess;
  if (is_under_way || !is_due) return;
  const auto batch = std::make_shared<const RetiredLiterals>(std::exchange(all.blocks, {}));
  all.bytes = 0;
  all.has_resource = false;
  LiteralSharing::being_freed = batch.get();
  lock.unlock();
  retire([batch] {
    run_on_every_process([batch](Context& context) { copy_out_literals(context, *batch); },
                         [batch] { retire([batch] { finish_batch(batch); }); });
  });
}

}  // namespace

void retire_literal(Term literal) {
  if (literal.is_immediate()) return;
  const std::span<Term> words = words_of_literal(literal);
  const Weight weight = weight_of(words);
  {
    const std::lock_guard lock(retired().mutex);
    retired().blocks.push_back(words);
    retired().bytes += weight.bytes;
    retired().has_resource |= weight.has_resource;
  }
  start_batch_if_due();
}

}  // namespace clause
