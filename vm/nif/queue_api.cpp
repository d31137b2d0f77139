// vm/nif/queue_api.cpp: I/O vectors and queues, which hand binaries to writev() without copying the large ones.
//
// Threads: any, but each vector or queue is used by one at a time.
#include <algorithm>
#include <vector>

#include "vm/data/bitstrings.h"
#include "vm/nif/binaries.h"

// Each piece holds a count on its owner. Pieces before `first` have been taken.
// NOLINTNEXTLINE(readability-identifier-naming): erl_nif.h names it
struct erts_io_queue {
  std::vector<SysIOVec> pieces;
  std::vector<clause::Shared*> owners;
  size_t first = 0;
  size_t bytes = 0;
};

namespace clause::nif {
namespace {

// In ErlNifIOVec::flags: what enif_free_iovec() must free.
enum VectorFlags : uint8_t { kHoldsCounts = 1, kOwnsArrays = 2, kOwnsItself = 4 };

// The same bytes, or a copy of them, with a count on their owner.
BinaryBytes retained(const BinaryBytes& bytes) {
  if (bytes.owner != nullptr) {
    bytes.owner->retain();
    return bytes;
  }
  Buffer* copy = Buffer::create(bytes.size);
  std::copy_n(bytes.data, bytes.size, copy->data());
  return {copy->data(), bytes.size, copy};
}

void enqueue(ErlNifIOQueue& queue, const BinaryBytes& bytes, size_t skip) {
  if (skip >= bytes.size) return;
  const BinaryBytes kept = retained({bytes.data + skip, bytes.size - skip, bytes.owner});
  SysIOVec& piece = queue.pieces.emplace_back();
  piece.iov_base = reinterpret_cast<char*>(kept.data);
  piece.iov_len = kept.size;
  queue.owners.push_back(kept.owner);
  queue.bytes += kept.size;
}

void dequeue(ErlNifIOQueue& queue, size_t count) {
  queue.bytes -= count;
  while (count != 0) {
    SysIOVec& piece = queue.pieces[queue.first];
    const size_t taken = std::min<size_t>(count, piece.iov_len);
    piece.iov_base = static_cast<char*>(piece.iov_base) + taken;
    piece.iov_len -= taken;
    count -= taken;
    if (piece.iov_len == 0) queue.owners[queue.first++]->release();
  }
  if (2 * queue.first < queue.pieces.size()) return;
  const auto taken = static_cast<ptrdiff_t>(std::exchange(queue.first, 0));
  queue.pieces.erase(queue.pieces.begin(), queue.pieces.begin() + taken);
  queue.owners.erase(queue.owners.begin(), queue.owners.begin() + taken);
}

BinaryBytes bytes_of_piece(const SysIOVec& piece, Shared* owner) {
  return {static_cast<uint8_t*>(static_cast<void*>(piece.iov_base)), piece.iov_len, owner};
}

// With an environment, the memory lasts as long as its terms. Without one, it lasts until enif_free_iovec().
template <class Item>
Item* allocate(ErlNifEnv* environment, size_t count) {
  if (environment == nullptr) return new Item[count];
  return reinterpret_cast<Item*>(environment->heap.allocate((count * sizeof(Item) + sizeof(Term) - 1) / sizeof(Term)));
}

}  // namespace

extern "C" {

int enif_inspect_iovec(ErlNifEnv* env, size_t most_elements, ERL_NIF_TERM list, ERL_NIF_TERM* tail,
                       ErlNifIOVec** result) {
  Heap scratch;
  std::vector<BinaryBytes> pieces;
  Term rest = term_of(list);
  for (size_t left = most_elements; left > 0 && rest.is_cons(); --left, rest = rest.tail()) {
    if (!is_binary(rest.head())) return 0;
    const BinaryBytes bytes = bytes_of(env != nullptr ? env->heap : scratch, rest.head());
    if (bytes.size != 0) pieces.push_back(bytes);
  }
  if (!rest.is_list()) return 0;

  const bool is_given = *result != nullptr;
  const bool is_small = pieces.size() <= ERL_NIF_IOVEC_SIZE;
  ErlNifIOVec& vector = is_given ? **result : *allocate<ErlNifIOVec>(env, 1);
  vector.flags = env != nullptr ? 0 : kHoldsCounts | (is_small ? 0 : kOwnsArrays) | (is_given ? 0 : kOwnsItself);
  vector.iov = is_small ? vector.small_iov : allocate<SysIOVec>(env, pieces.size());
  vector.ref_bins = is_small ? vector.small_ref_bin : allocate<void*>(env, pieces.size());
  vector.iovcnt = static_cast<int>(pieces.size());
  vector.size = 0;
  for (size_t index = 0; index < pieces.size(); ++index) {
    const BinaryBytes bytes = env != nullptr ? pieces[index] : retained(pieces[index]);
    vector.iov[index].iov_base = reinterpret_cast<char*>(bytes.data);
    vector.iov[index].iov_len = bytes.size;
    vector.ref_bins[index] = bytes.owner;
    vector.size += bytes.size;
  }
  *result = &vector;
  *tail = word_of(rest);
  return 1;
}

void enif_free_iovec(ErlNifIOVec* vector) {
  if ((vector->flags & kHoldsCounts) == 0) return;
  for (void* owner : std::span(vector->ref_bins, static_cast<size_t>(vector->iovcnt))) {
    static_cast<Shared*>(owner)->release();
  }
  if ((vector->flags & kOwnsArrays) != 0) {
    delete[] vector->iov;
    delete[] vector->ref_bins;
  }
  if ((vector->flags & kOwnsItself) != 0) delete[] vector;
}

ErlNifIOQueue* enif_ioq_create(ErlNifIOQueueOpts options) {
  return options == ERL_NIF_IOQ_NORMAL ? new ErlNifIOQueue : nullptr;
}

void enif_ioq_destroy(ErlNifIOQueue* queue) {
  dequeue(*queue, queue->bytes);
  delete queue;
}

size_t enif_ioq_size(ErlNifIOQueue* queue) { return queue->bytes; }

// The queue takes over a binary that the library owns.
int enif_ioq_enq_binary(ErlNifIOQueue* queue, ErlNifBinary* binary, size_t skip) {
  const bool is_valid = skip <= binary->size;
  if (is_valid) enqueue(*queue, {binary->data, binary->size, static_cast<Buffer*>(binary->ref_bin)}, skip);
  enif_release_binary(binary);
  return is_valid;
}

int enif_ioq_enqv(ErlNifIOQueue* queue, ErlNifIOVec* vector, size_t skip) {
  if (skip > vector->size) return 0;
  for (int index = 0; index < vector->iovcnt; ++index) {
    const BinaryBytes bytes = bytes_of_piece(vector->iov[index], static_cast<Shared*>(vector->ref_bins[index]));
    enqueue(*queue, bytes, skip);
    skip -= std::min(skip, bytes.size);
  }
  return 1;
}

int enif_ioq_deq(ErlNifIOQueue* queue, size_t count, size_t* left) {
  if (count > queue->bytes) return 0;
  dequeue(*queue, count);
  if (left != nullptr) *left = queue->bytes;
  return 1;
}

SysIOVec* enif_ioq_peek(ErlNifIOQueue* queue, int* count) {
  *count = static_cast<int>(queue->pieces.size() - queue->first);
  return *count != 0 ? queue->pieces.data() + queue->first : nullptr;
}

int enif_ioq_peek_head(ErlNifEnv* env, ErlNifIOQueue* queue, size_t* size, ERL_NIF_TERM* head) {
  if (queue->bytes == 0) return 0;
  const BinaryBytes bytes = retained(bytes_of_piece(queue->pieces[queue->first], queue->owners[queue->first]));
  if (size != nullptr) *size = bytes.size;
  return give(binary_over(env->heap, bytes), head);
}

}  // extern "C"

}  // namespace clause::nif
