// vm/crypto/library.cpp: setting up libcrypto, finding its algorithms, and the builtins that need no algorithm.
//
// Threads: any.
#include "vm/crypto/library.h"

#include <openssl/bn.h>
#include <openssl/err.h>
#include <openssl/rand.h>

#include <unordered_map>

#include "vm/data/bitstrings.h"
#include "vm/data/integers.h"
#include "vm/files/blocking_calls.h"

namespace clause::crypto {
namespace {

// A fetch takes a lock and a search, so each thread remembers its own.
template <class Algorithm>
Algorithm* find(Term name, Algorithm* (*fetch)(OSSL_LIB_CTX*, const char*, const char*)) {
  thread_local auto& fetched = *new std::unordered_map<uint32_t, Algorithm*>();
  const auto [entry, is_new] = fetched.try_emplace(name.atom_index());
  if (is_new) {
    initialise();
    entry->second = fetch(nullptr, atom_text(name).data(), nullptr);
    ERR_clear_error();
  }
  return entry->second;
}

Result version(Context& context) {
  return context.heap.tuple(make_unsigned(context.heap, OpenSSL_version_num()),
                            make_binary(context.heap, OpenSSL_version(OPENSSL_VERSION)));
}

Result random_bytes(Context& context, Natural count) {
  if (count.value > INT32_MAX) return badarg();
  initialise();
  charge_for(context, count.value);
  const NewBitstring bytes = allocate_binary(context.heap, count.value);
  return RAND_bytes(bytes.data, static_cast<int>(count.value)) == 1 ? bytes.term : fail("low_entropy"_atom);
}

Result add_seed(Context& /*context*/, Binary seed) {
  if (seed.size() > INT32_MAX) return badarg();
  initialise();
  RAND_seed(seed.data(), static_cast<int>(seed.size()));
  return "ok"_atom;
}

Result equal_in_constant_time(Context& context, Binary left, Binary right) {
  if (left.size() != right.size()) return badarg();
  charge_for(context, left.size());
  return Term::boolean(CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0);
}

Result exclusive_or(Context& context, Binary left, Binary right) {
  if (left.size() != right.size()) return badarg();
  charge_for(context, left.size());
  const NewBitstring result = allocate_binary(context.heap, left.size());
  for (size_t index = 0; index < left.size(); ++index) result.data[index] = left.data()[index] ^ right.data()[index];
  return result.term;
}

using Number = Owned<BIGNUM, BN_clear_free>;

Number number_from(const std::string& bytes) {
  return Number(BN_bin2bn(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), nullptr));
}

// All four are big-endian magnitudes. It can take seconds, so it leaves the scheduler.
Result modular_power(Context& context, Binary base, Binary exponent, Binary modulus) {
  if (base.size() > INT32_MAX || exponent.size() > INT32_MAX || modulus.size() > INT32_MAX) return badarg();
  initialise();
  return run_blocking(context, [base = std::string(base.text()), exponent = std::string(exponent.text()),
                                modulus = std::string(modulus.text())](Heap& heap) {
    const Number power(BN_new());
    const Owned<BN_CTX, BN_CTX_free> scratch(BN_CTX_new());
    if (BN_mod_exp(power.get(), number_from(base).get(), number_from(exponent).get(), number_from(modulus).get(),
                   scratch.get()) != 1) {
      return refusal();
    }
    const NewBitstring result = allocate_binary(heap, static_cast<size_t>(BN_num_bytes(power.get())));
    BN_bn2bin(power.get(), result.data);
    return result.term;
  });
}

constexpr Builtin kBuiltins[] = {
    builtin<version>("clause_crypto", "version"),
    builtin<random_bytes>("clause_crypto", "random_bytes"),
    builtin<add_seed>("clause_crypto", "add_seed"),
    builtin<equal_in_constant_time>("clause_crypto", "equal_in_constant_time"),
    builtin<exclusive_or>("clause_crypto", "exclusive_or"),
    builtin<modular_power>("clause_crypto", "modular_power"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

void initialise() { OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr); }

const EVP_MD* find_digest(Term name) { return find(name, EVP_MD_fetch); }

const EVP_CIPHER* find_cipher(Term name) { return find(name, EVP_CIPHER_fetch); }

EVP_MAC* find_mac(Term name) { return find(name, EVP_MAC_fetch); }

Term refusal() {
  ERR_clear_error();
  return "error"_atom;
}

}  // namespace clause::crypto
