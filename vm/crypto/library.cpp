// vm/crypto/library.cpp: setting up libcrypto, its failures, and the builtins that need no algorithm.
//
// Threads: any.
#include "vm/crypto/library.h"

#include <openssl/err.h>

#include <cstring>

#include "vm/crypto/operation.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"

namespace clause::crypto {
namespace {

constexpr Nanoseconds kCostPerKilobyte = 200;

Result version(Context& context) {
  return context.heap.tuple(make_unsigned(context.heap, OpenSSL_version_num()),
                            make_binary(context.heap, OpenSSL_version(OPENSSL_VERSION)));
}

Result equal_in_constant_time(Context& context, Term left_data, Term right_data) {
  expect_plainly(is_binary(left_data) && is_binary(right_data));
  const Bytes left(left_data);
  const Bytes right(right_data);
  expect_plainly(left.size() == right.size());
  const auto compare = [](Heap& /*heap*/, ByteSpan one, ByteSpan other) {
    return Term::boolean(CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0);
  };
  return compute(context, cost_of(left.size(), kCostPerKilobyte), compare, left, right);
}

Term combine(Heap& heap, ByteSpan left, ByteSpan right) {
  const NewBitstring result = allocate_binary(heap, left.size());
  size_t index = 0;
  for (; index + sizeof(uint64_t) <= left.size(); index += sizeof(uint64_t)) {
    uint64_t one = 0;
    uint64_t other = 0;
    std::memcpy(&one, &left[index], sizeof one);
    std::memcpy(&other, &right[index], sizeof other);
    one ^= other;
    std::memcpy(result.data + index, &one, sizeof one);
  }
  for (; index < left.size(); ++index) result.data[index] = left[index] ^ right[index];
  return result.term;
}

Result exclusive_or(Context& context, Term left_data, Term right_data) {
  const Bytes left(left_data, Bytes::kPlainly);
  const Bytes right(right_data, Bytes::kPlainly);
  expect_plainly(left.size() == right.size());
  return compute(context, cost_of(left.size(), kCostPerKilobyte), combine, left, right);
}

constexpr Builtin kBuiltins[] = {
    operation<version, "version">(),
    operation<equal_in_constant_time, "equal_in_constant_time">(),
    operation<exclusive_or, "exclusive_or">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace

void initialise() {
  [[maybe_unused]] static const int done = OPENSSL_init_crypto(
      OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_LOAD_CRYPTO_STRINGS | OPENSSL_INIT_NO_ATEXIT, nullptr);
}

Term Failure::to_term(Heap& heap) const { return heap.tuple("error"_atom, kind, string_from_bytes(heap, text)); }

void fail_with(Term kind, const char* text) {
  ERR_clear_error();
  throw Failure{kind, text};
}

bool passed(int status) {
  if (status != 1) ERR_clear_error();
  return status == 1;
}

}  // namespace clause::crypto
