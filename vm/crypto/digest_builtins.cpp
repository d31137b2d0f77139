// vm/crypto/digest_builtins.cpp: hashes, MACs and PBKDF2, under stdlib/crypto.
//
// Threads: any scheduler. A hash state never changes; a MAC state does, under its lock.
#include <openssl/params.h>

#include <algorithm>
#include <mutex>

#include "vm/crypto/library.h"
#include "vm/data/bitstrings.h"
#include "vm/files/blocking_calls.h"

namespace clause::crypto {
namespace {

using DigestContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

struct DigestState final : Resource {
  explicit DigestState(DigestContext digest) : context(std::move(digest)) {}
  DigestContext context;
};

struct MacState final : Resource {
  std::mutex mutex;
  Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> context;
};

DigestContext copy_of(const DigestState& state) {
  DigestContext copy(EVP_MD_CTX_new());
  if (EVP_MD_CTX_copy_ex(copy.get(), state.context.get()) != 1) copy.reset();
  return copy;
}

Result digest_info(Context& context, Atom name) {
  const EVP_MD* digest = find_digest(name);
  if (digest == nullptr) return refusal();
  return context.heap.tuple(Term::small(EVP_MD_get_type(digest)), Term::small(EVP_MD_get_size(digest)),
                            Term::small(EVP_MD_get_block_size(digest)));
}

Result digest_of(Context& context, Atom name, Binary data) {
  const EVP_MD* digest = find_digest(name);
  if (digest == nullptr) return refusal();
  charge_for(context, data.size());
  const NewBitstring result = allocate_binary(context.heap, static_cast<size_t>(EVP_MD_get_size(digest)));
  return EVP_Digest(data.data(), data.size(), result.data, nullptr, digest, nullptr) == 1 ? result.term : refusal();
}

Result digest_start(Context& context, Atom name) {
  const EVP_MD* digest = find_digest(name);
  DigestContext fresh(EVP_MD_CTX_new());
  if (digest == nullptr || EVP_DigestInit_ex2(fresh.get(), digest, nullptr) != 1) return refusal();
  return make_resource(context.heap, new DigestState(std::move(fresh)));
}

Result digest_add(Context& context, StateOf<DigestState> old, Binary data) {
  charge_for(context, data.size());
  DigestContext next = copy_of(old.state);
  if (next == nullptr || EVP_DigestUpdate(next.get(), data.data(), data.size()) != 1) return refusal();
  return make_resource(context.heap, new DigestState(std::move(next)));
}

Result digest_finish(Context& context, StateOf<DigestState> old) {
  const DigestContext last = copy_of(old.state);
  if (last == nullptr) return refusal();
  const NewBitstring result = allocate_binary(context.heap, static_cast<size_t>(EVP_MD_CTX_get_size(last.get())));
  return EVP_DigestFinal_ex(last.get(), result.data, nullptr) == 1 ? result.term : refusal();
}

// For a hash whose output may have any length.
Result digest_extend(Context& context, StateOf<DigestState> old, Natural bytes) {
  if (bytes.value > INT32_MAX) return badarg();
  charge_for(context, bytes.value);
  const DigestContext last = copy_of(old.state);
  const NewBitstring result = allocate_binary(context.heap, bytes.value);
  return last != nullptr && EVP_DigestFinalXOF(last.get(), result.data, bytes.value) == 1 ? result.term : refusal();
}

// The parameter is `digest` or `cipher`, and names the algorithm underneath; a MAC that needs neither ignores it.
Result mac_start(Context& context, Atom name, Atom parameter, Atom algorithm, Binary key) {
  EVP_MAC* mac = find_mac(name);
  if (mac == nullptr) return refusal();
  charge_for(context, key.size());
  std::string algorithm_name(atom_text(algorithm));
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_utf8_string(atom_text(parameter).data(), algorithm_name.data(), 0),
      OSSL_PARAM_construct_end()};
  auto* state = new MacState();
  const Term term = make_resource(context.heap, state);
  state->context.reset(EVP_MAC_CTX_new(mac));
  return EVP_MAC_init(state->context.get(), key.data(), key.size(), parameters) == 1 ? term : refusal();
}

Result mac_add(Context& context, StateOf<MacState> mac, Binary data) {
  charge_for(context, data.size());
  const std::lock_guard lock(mac.state.mutex);
  const bool added = mac.state.context && EVP_MAC_update(mac.state.context.get(), data.data(), data.size()) == 1;
  return added ? "ok"_atom : refusal();
}

Result mac_finish(Context& context, StateOf<MacState> mac) {
  const std::lock_guard lock(mac.state.mutex);
  const auto last = std::move(mac.state.context);
  uint8_t bytes[EVP_MAX_MD_SIZE];
  size_t size = 0;
  if (last == nullptr || EVP_MAC_final(last.get(), bytes, &size, sizeof bytes) != 1) return refusal();
  return make_binary(context.heap, std::span<const uint8_t>(bytes, size));
}

// It is slow on purpose, so it leaves the scheduler.
Result derive_key(Context& context, Atom name, Binary password, Binary salt, Natural iterations, Natural bytes) {
  const EVP_MD* digest = find_digest(name);
  if (digest == nullptr) return refusal();
  if (std::max({password.size(), salt.size(), iterations.value, bytes.value}) > INT32_MAX) return badarg();
  return run_blocking(context, [=, secret = std::string(password.text()), salt = std::string(salt.text())](Heap& heap) {
    const NewBitstring key = allocate_binary(heap, bytes.value);
    const int done =
        PKCS5_PBKDF2_HMAC(secret.data(), static_cast<int>(secret.size()), reinterpret_cast<const uint8_t*>(salt.data()),
                          static_cast<int>(salt.size()), static_cast<int>(iterations.value), digest,
                          static_cast<int>(bytes.value), key.data);
    return done == 1 ? key.term : refusal();
  });
}

constexpr Builtin kBuiltins[] = {
    builtin<digest_info>("clause_crypto", "digest_info"),     builtin<digest_of>("clause_crypto", "digest"),
    builtin<digest_start>("clause_crypto", "digest_start"),   builtin<digest_add>("clause_crypto", "digest_add"),
    builtin<digest_finish>("clause_crypto", "digest_finish"), builtin<digest_extend>("clause_crypto", "digest_extend"),
    builtin<mac_start>("clause_crypto", "mac_start"),         builtin<mac_add>("clause_crypto", "mac_add"),
    builtin<mac_finish>("clause_crypto", "mac_finish"),       builtin<derive_key>("clause_crypto", "derive_key"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
