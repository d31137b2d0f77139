// Retired literals are freed in batches, each in four steps:
//   1. Messages and spawns stop sharing literals.
//   2. Every scheduler passes a safe point, so none is still sharing, or reading a table's old value.
//   3. Every process copies what it still uses. It cannot be given such a pointer again.
//   4. The blocks are freed, and sharing resumes.
#include "vm/memory/literals.h"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <vector>

#include "vm/memory/literal_retirement.h"
#include "vm/memory/parcel.h"
#include "vm/process/hooks.h"
#include "vm/scheduler/epochs.h"
#include "vm/scheduler/system.h"
#include "vm/support/address_space.h"

namespace clause {

LiteralRange literal_range;

namespace {

constexpr size_t kLargestRangeBytes = size_t{16} << 30;

// A batch visits every process, so it waits until it would free enough.
constexpr size_t kBatchBytes = size_t{2} << 20;
constexpr size_t kBatchBytesPerProcess = 512;

using Blocks = std::vector<std::span<Term>>;

struct Space {
  std::mutex mutex;
  size_t used_bytes = 0;
  std::map<size_t, std::vector<void*>> free_by_size;
  Blocks retired;
  size_t retired_bytes = 0;  // with the binaries that they keep alive
  bool batch_under_way = false;
};

Space& space() {
  static auto* const the_space = new Space;
  return *the_space;
}

[[maybe_unused]] const bool kRangeReserved = [] {
  const size_t bytes = affordable_count(kLargestRangeBytes, 1, 10);
  literal_range = {reinterpret_cast<uint64_t>(reserve_address_space(bytes)), bytes};
  return true;
}();

// There are four sizes to each doubling, so that a freed block suits later ones.
size_t block_size(size_t words) {
  const size_t bytes = sizeof(PackedTerm) + words * sizeof(Term);
  const size_t step = std::max(std::bit_floor(bytes) / 4, sizeof(Term));
  return (bytes + step - 1) / step * step;
}

PackedTerm& packed_before(Term* words) { return reinterpret_cast<PackedTerm*>(words)[-1]; }

void* allocate_in_range(size_t bytes) {
  Space& all = space();
  const std::lock_guard lock(all.mutex);
  if (const auto found = all.free_by_size.find(bytes); found != all.free_by_size.end() && !found->second.empty()) {
    void* block = found->second.back();
    found->second.pop_back();
    return block;
  }
  if (literal_range.size - all.used_bytes <= bytes) out_of_memory(bytes);
  return reinterpret_cast<void*>(literal_range.start + std::exchange(all.used_bytes, all.used_bytes + bytes));
}

size_t weight_of(std::span<const Term> words) {
  size_t bytes = words.size_bytes();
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
  for (const std::span<Term> words : blocks) {
    PackedTerm* packed = &packed_before(words.data());
    packed->~PackedTerm();
    discard_pages(packed, block_size(words.size()));
    const std::lock_guard lock(space().mutex);
    space().free_by_size[block_size(words.size())].push_back(packed);
  }
  {
    const std::lock_guard lock(space().mutex);
    space().batch_under_way = false;
    LiteralSharing::suspended = false;
  }
  start_batch_if_due();
}

void start_batch_if_due() {
  Space& all = space();
  std::unique_lock lock(all.mutex);
  if (all.batch_under_way || all.retired_bytes < kBatchBytes + process_count() * kBatchBytesPerProcess) return;
  const auto blocks = std::make_shared<Blocks>(std::exchange(all.retired, {}));
  all.retired_bytes = 0;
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
        [blocks] { finish_batch(*blocks); });
  });
}

}  // namespace

Term make_literal(Term term) {
  if (term.is_immediate()) return term;
  const size_t words = copied_size(term, Literals::copy);
  return (new (allocate_in_range(block_size(words))) PackedTerm(term, words, Literals::copy))->term();
}

void retire_literal(Term literal) {
  if (literal.is_immediate()) return;
  Term* first = literal.is_cons() ? literal.cell() : literal.words();
  const std::span words(first, packed_before(first).words());
  const size_t weight = weight_of(words);
  {
    const std::lock_guard lock(space().mutex);
    space().retired.push_back(words);
    space().retired_bytes += weight;
  }
  start_batch_if_due();
}

}  // namespace clause
