// vm/nif/binary_api.cpp: binaries, and the external term format.
//
// ErlNifBinary::ref_bin is the Buffer of a binary that the library owns and may change, and null in any other.
// Threads: any, each with its own environment.

#include <algorithm>

#include "vm/data/bitstrings.h"
#include "vm/data/external_format.h"
#include "vm/data/iolists.h"
#include "vm/memory/memory_limit.h"
#include "vm/nif/binaries.h"
#include "vm/nif/resources.h"
#include "vm/support/pages.h"

namespace clause::nif {
namespace {

// The VM reads up to eight bytes past the end of a binary. A resource has room for that. Elsewhere it is safe if they
// are on the same page, which is relied on only where a copy would be dear.
bool may_be_read_past(NativeResource& resource, const uint8_t* data, size_t size) {
  constexpr size_t kDearToCopy = size_t{64} << 10;
  const auto offset = reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(resource.bytes());
  if (offset <= resource.size() && size <= resource.size() - offset) return true;
  const uintptr_t page = page_bytes();
  return size >= kDearToCopy && (reinterpret_cast<uintptr_t>(data) + size - 1) % page + sizeof(uint64_t) < page;
}

Buffer* buffer_of(const ErlNifBinary& binary) { return static_cast<Buffer*>(binary.ref_bin); }

// A library may have moved `data` to the end as it wrote, as OpenSSL's encoders do. OTP 25 never looked at it again.
uint8_t* start_of(const ErlNifBinary& binary) {
  Buffer* const buffer = buffer_of(binary);
  const bool overruns = buffer != nullptr && binary.data + binary.size > buffer->data() + buffer->capacity();
  return overruns ? buffer->data() : binary.data;
}

// Older versions of the structure are shorter, so it is filled field by field.
void fill(ErlNifBinary& binary, uint8_t* data, size_t size, Buffer* buffer) {
  binary.size = size;
  binary.data = data;
  binary.ref_bin = buffer;
}

Buffer* buffer_if_it_fits(size_t capacity) {
  return capacity <= kMaxBitstringBits / 8 && allocation_fits(capacity) ? Buffer::create(capacity) : nullptr;
}

int inspect(Heap& heap, Term term, ErlNifBinary& binary) {
  if (!is_binary(term)) return 0;
  const BinaryBytes bytes = bytes_of(heap, term);
  fill(binary, bytes.data, bytes.size, nullptr);
  return 1;
}

}  // namespace

BinaryBytes bytes_of(Heap& heap, Term binary) {
  if (BitView::of(binary).start % 8 != 0) binary = make_bitstring(heap, BitView::of(binary));
  const BitView view = BitView::of(binary);
  const Term owner = binary.is(Kind::heap_bits) ? binary : binary.as<Slice>().owner;
  return {const_cast<uint8_t*>(view.data) + view.start / 8, view.size / 8,
          owner.is(Kind::handle) ? owner.as<Handle>().shared : nullptr};
}

Term binary_over(Heap& heap, const BinaryBytes& bytes) {
  const size_t skipped = reinterpret_cast<uintptr_t>(bytes.data) % sizeof(Term);  // a slice's address is aligned
  const Term handle = heap.handle(Kind::handle, bytes.owner, Handle::kSealed);
  return make_slice(heap, handle, bytes.data - skipped, skipped * 8, (skipped + bytes.size) * 8);
}

extern "C" {

int enif_inspect_binary(ErlNifEnv* env, ERL_NIF_TERM term, ErlNifBinary* binary) {
  return inspect(env->heap, term_of(term), *binary);
}

int enif_inspect_iolist_as_binary(ErlNifEnv* env, ERL_NIF_TERM word, ErlNifBinary* binary) {
  const Term term = term_of(word);
  return inspect(env->heap, term.is_list() ? iodata_to_binary(env->heap, term) : term, *binary);
}

int enif_alloc_binary(size_t size, ErlNifBinary* binary) {
  Buffer* buffer = buffer_if_it_fits(size);
  if (buffer != nullptr) fill(*binary, buffer->data(), size, buffer);
  return buffer != nullptr;
}

int enif_realloc_binary(ErlNifBinary* binary, size_t size) {
  Buffer* old = buffer_of(*binary);
  if (old != nullptr && size <= old->capacity() && size >= old->capacity() / 2) {
    binary->size = size;
    return 1;
  }
  // Room to spare keeps a library that grows a binary in small steps from copying it at each.
  const bool grows = old != nullptr && size > old->capacity();
  Buffer* buffer = buffer_if_it_fits(grows ? std::max(size, old->capacity() / 2 * 3) : size);
  if (buffer == nullptr) return 0;
  std::copy_n(start_of(*binary), std::min(size, binary->size), buffer->data());
  if (old != nullptr) old->release();
  fill(*binary, buffer->data(), size, buffer);
  return 1;
}

void enif_release_binary(ErlNifBinary* binary) {
  if (Buffer* buffer = buffer_of(*binary)) buffer->release();
  binary->ref_bin = nullptr;
}

ERL_NIF_TERM enif_make_binary(ErlNifEnv* env, ErlNifBinary* binary) {
  // The library may read its bytes until the call ends, so the heap keeps the buffer even of a binary that is copied.
  Buffer* buffer = buffer_of(*binary);
  uint8_t* const start = start_of(*binary);
  binary->ref_bin = nullptr;
  const Term whole = buffer != nullptr ? binary_over(env->heap, {start, binary->size, buffer}) : Term::none();
  if (buffer != nullptr && binary->size > HeapBits::kMaxBytes) return word_of(whole);
  return word_of(make_binary(env->heap, std::span<const uint8_t>(start, binary->size)));
}

unsigned char* enif_make_new_binary(ErlNifEnv* env, size_t size, ERL_NIF_TERM* term) {
  const NewBitstring binary = allocate_binary(env->heap, size);
  *term = word_of(binary.term);
  return binary.data;
}

ERL_NIF_TERM enif_make_sub_binary(ErlNifEnv* env, ERL_NIF_TERM word, size_t offset, size_t size) {
  const Term whole = term_of(word);
  const size_t available = whole.is_bitstring() ? BitView::of(whole).size / 8 : 0;
  if (!whole.is_bitstring() || offset > available || size > available - offset) return raise_badarg_in(env);
  return word_of(sub_binary(env->heap, whole, offset, size));
}

ERL_NIF_TERM enif_make_resource_binary(ErlNifEnv* env, void* object, const void* start, size_t size) {
  NativeResource& resource = NativeResource::holding(object);
  auto* data = static_cast<uint8_t*>(const_cast<void*>(start));
  Buffer* copy = may_be_read_past(resource, data, size) ? nullptr : Buffer::create(size);
  if (copy != nullptr) std::copy_n(data, size, copy->data());
  auto* owner = new ResourceBytes(resource, copy, size);
  return word_of(binary_over(env->heap, {copy != nullptr ? copy->data() : data, size, owner}));
}

int enif_term_to_binary(ErlNifEnv* /*env*/, ERL_NIF_TERM term, ErlNifBinary* binary) {
  std::vector<uint8_t> bytes;
  if (!encode_external(bytes, term_of(term)) || !enif_alloc_binary(bytes.size(), binary)) return 0;
  std::ranges::copy(bytes, binary->data);
  return 1;
}

size_t enif_binary_to_term(ErlNifEnv* env, const unsigned char* data, size_t size, ERL_NIF_TERM* term,
                           unsigned options) {
  if (options != 0 && options != ERL_NIF_BIN2TERM_SAFE) return 0;
  size_t used = 0;
  return give(decode_external(env->heap, {data, size}, {.safe = options != 0, .used = &used}), term) ? used : 0;
}

}  // extern "C"

}  // namespace clause::nif
