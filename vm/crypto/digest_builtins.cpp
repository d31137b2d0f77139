// vm/crypto/digest_builtins.cpp: hashes and PBKDF2.
//
// Threads: any. A hash state never changes.
#include "vm/crypto/algorithms.h"

namespace clause::crypto {
namespace {

using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

struct DigestState final : Resource {
  DigestState(const Digest& algorithm, DigestContext progress) : digest(algorithm), context(std::move(progress)) {}
  const Digest& digest;
  DigestContext context;
};

// Reusing a context saves most of the cost of a short hash.
EVP_MD_CTX* scratch_context() {
  thread_local const DigestContext context(required(EVP_MD_CTX_new()));
  return context.get();
}

void add(EVP_MD_CTX* context, ByteSpan data) {
  for_each_piece(data, [&](ByteSpan piece) { require(EVP_DigestUpdate(context, piece.data(), piece.size()) == 1); });
}

bool is_extendable(const Digest& digest) { return (EVP_MD_get_flags(digest.method) & EVP_MD_FLAG_XOF) != 0; }

Term finish(Heap& heap, const Digest& digest, EVP_MD_CTX* context, size_t size) {
  const NewBitstring result = allocate_binary(heap, size);
  require((is_extendable(digest) ? EVP_DigestFinalXOF(context, result.data, size)
                                 : EVP_DigestFinal_ex(context, result.data, nullptr)) == 1);
  return result.term;
}

Result digest_of(Context& context, Term name, Term iodata) {
  const Bytes data(iodata, Bytes::kPlainly);
  const Digest& digest = digest_named(name);
  const auto hash = [&digest](Heap& heap, ByteSpan bytes) {
    EVP_MD_CTX* scratch = scratch_context();
    require(EVP_DigestInit_ex2(scratch, digest.method, nullptr) == 1);
    add(scratch, bytes);
    return finish(heap, digest, scratch, digest.size);
  };
  return compute(context, cost_of(data.size(), digest.cost_per_kilobyte), hash, data);
}

Result digest_start(Context& context, Term name) {
  const Digest& digest = digest_named(name);
  DigestContext fresh(required(EVP_MD_CTX_new()));
  require(EVP_DigestInit_ex2(fresh.get(), digest.method, nullptr) == 1);
  return make_resource(context.heap, new DigestState(digest, std::move(fresh)));
}

Term extended(Heap& heap, const DigestState& old, ByteSpan data) {
  DigestContext next(required(EVP_MD_CTX_new()));
  require(EVP_MD_CTX_copy_ex(next.get(), old.context.get()) == 1);
  add(next.get(), data);
  return make_resource(heap, new DigestState(old.digest, std::move(next)));
}

Result digest_add(Context& context, Term state, Term iodata) {
  const Bytes data(iodata, Bytes::kPlainly);
  auto& old = state_of<DigestState>(state);
  return compute_with(context, cost_of(data.size(), old.digest.cost_per_kilobyte), old, extended, data);
}

Result finish_copy(Context& context, DigestState& state, size_t size) {
  const auto read = [size](Heap& heap, const DigestState& old) {
    require(EVP_MD_CTX_copy_ex(scratch_context(), old.context.get()) == 1);
    return finish(heap, old.digest, scratch_context(), size);
  };
  return compute_with(context, cost_of(size, state.digest.cost_per_kilobyte), state, read);
}

Result digest_finish(Context& context, Term state) {
  auto& old = state_of<DigestState>(state);
  return finish_copy(context, old, old.digest.size);
}

// For a hash whose output may have any length.
Result digest_extend(Context& context, Term state, Term bits) {
  auto& old = state_of<DigestState>(state);
  const std::optional<int> count = to_count(bits);
  expect(count.has_value(), "Bad length");
  require(is_extendable(old.digest), "The digest has a fixed length");
  return finish_copy(context, old, static_cast<size_t>(*count) / 8);
}

bool suits_pbkdf2(const Digest& digest) {
  const std::string_view name = digest.name;
  return name.starts_with("sha") && !name.starts_with("sha3_") && !is_extendable(digest);
}

int positive_count(Term count) {
  expect(count.is_small() && std::in_range<int>(count.as_small()), "Not integer");
  expect(count.as_small() > 0, "Must be > 0");
  return static_cast<int>(count.as_small());
}

Result derive_key(Context& context, Term name, Term password_data, Term salt_data, Term round_count, Term byte_count) {
  const Digest& digest = digest_named(name);
  expect(suits_pbkdf2(digest), "Not an eligible digest type");
  expect(is_binary(password_data) && is_binary(salt_data), "Not binary");
  const Bytes password(password_data);
  const Bytes salt(salt_data);
  expect(password.size() <= INT32_MAX && salt.size() <= INT32_MAX, "Input is too long");
  const int rounds = positive_count(round_count);
  const int size = positive_count(byte_count);

  const auto derive = [&digest, rounds, size](Heap& heap, ByteSpan secret, ByteSpan salt_bytes) {
    const NewBitstring key = allocate_binary(heap, static_cast<size_t>(size));
    require(PKCS5_PBKDF2_HMAC(reinterpret_cast<const char*>(secret.data()), static_cast<int>(secret.size()),
                              salt_bytes.data(), static_cast<int>(salt_bytes.size()), rounds, digest.method, size,
                              key.data) == 1);
    return key.term;
  };
  constexpr Nanoseconds kCostPerRound = 400;
  const size_t blocks = (static_cast<size_t>(size) + digest.size - 1) / digest.size;
  const Nanoseconds per_block = std::min(kSlow, static_cast<Nanoseconds>(rounds) * kCostPerRound +
                                                    cost_of(password.size() + salt.size(), digest.cost_per_kilobyte));
  return compute(context, blocks * per_block, derive, password, salt);
}

constexpr Builtin kBuiltins[] = {
    operation<digest_of, "digest">(),
    operation<digest_start, "digest_start">(),
    operation<digest_add, "digest_add">(),
    operation<digest_finish, "digest_finish">(),
    operation<digest_extend, "digest_extend">(),
    operation<derive_key, "derive_key">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
