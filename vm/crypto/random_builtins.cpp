// vm/crypto/random_builtins.cpp: random bytes from libcrypto's generator.
//
// Threads: any; each has its own batch.
#include <openssl/rand.h>

#include <cstring>

#include "vm/crypto/operation.h"

namespace clause::crypto {
namespace {

constexpr Nanoseconds kCostPerKilobyte = 300;

void generate(uint8_t* output, size_t size) {
  if (RAND_bytes(output, static_cast<int>(size)) != 1) fail_with("low_entropy"_atom, "");
}

// A call to the generator costs as much as thousands of bytes do, so short requests share one. Bytes are erased as
// they are handed out.
class Batch {
public:
  static constexpr size_t kLongestRequest = 64;

  void take(uint8_t* output, size_t size) {
    if (left_ < size) {
      generate(bytes_, sizeof bytes_);
      left_ = sizeof bytes_;
    }
    left_ -= size;
    std::memcpy(output, bytes_ + left_, size);
    OPENSSL_cleanse(bytes_ + left_, size);
  }

  void discard() { left_ = 0; }

private:
  uint8_t bytes_[1024];
  size_t left_ = 0;
};

// On the heap, since every thread of the VM would otherwise start with room for one.
Batch& batch() {
  thread_local const auto own = std::make_unique<Batch>();
  return *own;
}

Result random_bytes(Context& context, Term count) {
  expect_plainly(to_count(count).has_value());
  const auto size = static_cast<size_t>(count.as_small());
  return compute(context, cost_of(size, kCostPerKilobyte), [size](Heap& heap) {
    const NewBitstring bytes = allocate_binary(heap, size);
    if (size <= Batch::kLongestRequest) {
      batch().take(bytes.data, size);
    } else {
      generate(bytes.data, size);
    }
    return bytes.term;
  });
}

Result add_seed(Context& context, Term binary) {
  const Bytes seed(binary, Bytes::kPlainly);
  batch().discard();
  const auto add = [](Heap& /*heap*/, ByteSpan bytes) {
    for_each_piece(bytes, [](ByteSpan piece) { RAND_seed(piece.data(), static_cast<int>(piece.size())); });
    return "ok"_atom;
  };
  constexpr Nanoseconds kSeedingCostPerKilobyte = 5000;
  return compute(context, cost_of(seed.size(), kSeedingCostPerKilobyte), add, seed);
}

constexpr Builtin kBuiltins[] = {
    operation<random_bytes, "random_bytes">(),
    operation<add_seed, "add_seed">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
