// vm/crypto/mac_builtins.cpp: message authentication codes: HMAC, CMAC and Poly1305.
//
// Threads: any. A state changes under its lock.
#include <openssl/cmac.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <mutex>

#include "vm/crypto/algorithms.h"

namespace clause::crypto {
namespace {

// HMAC has a digest, CMAC a cipher, and Poly1305 neither.
struct MacAlgorithm {
  Nanoseconds cost(size_t bytes) const {
    constexpr Nanoseconds kPoly1305CostPerKilobyte = 300;
    if (digest != nullptr) return cost_of(bytes, digest->cost_per_kilobyte);
    return cost_of(bytes, cipher != nullptr ? cipher->cost_per_kilobyte : kPoly1305CostPerKilobyte);
  }

  const Digest* digest = nullptr;
  const Cipher* cipher = nullptr;
};

MacAlgorithm mac_algorithm(Term type, Term subtype, size_t key_size) {
  constexpr size_t kPoly1305KeySize = 32;
  expect(key_size <= INT32_MAX, "Bad key size");
  if (type.same_word("hmac"_atom)) return {.digest = &digest_named(subtype, "Bad digest algorithm for HMAC")};
  if (type.same_word("cmac"_atom)) {
    const Cipher& cipher = cipher_named(subtype, key_size);
    cipher.expect_key_size(key_size);
    require(cipher.mode() == EVP_CIPH_CBC_MODE, "CMAC needs a cipher in CBC mode");
    return {.cipher = &cipher};
  }
  expect(type.same_word("poly1305"_atom), "Unknown mac algorithm");
  expect(key_size == kPoly1305KeySize, "Bad key size");
  return {};
}

// It can be started again, and then reuses what it has allocated.
class Mac {
public:
  ~Mac() { OPENSSL_cleanse(key_, sizeof key_); }

  void start(MacAlgorithm algorithm, ByteSpan key) {
    algorithm_ = algorithm;
    if (algorithm.digest != nullptr) {
      start_hmac(*algorithm.digest, key);
    } else if (algorithm.cipher != nullptr) {
      if (!cmac_) cmac_.reset(required(CMAC_CTX_new()));
      require(CMAC_Init(cmac_.get(), key.data(), key.size(), algorithm.cipher->method, nullptr) == 1);
    } else {
      static EVP_MAC* const method = required(EVP_MAC_fetch(nullptr, "POLY1305", nullptr));
      if (!poly1305_) poly1305_.reset(required(EVP_MAC_CTX_new(method)));
      require(EVP_MAC_init(poly1305_.get(), key.data(), key.size(), nullptr) == 1);
    }
  }

  void add(ByteSpan data) {
    for_each_piece(data, [&](ByteSpan piece) { require(update(piece) == 1); });
  }

  Term finish(Heap& heap) {
    uint8_t bytes[EVP_MAX_MD_SIZE];
    size_t size = 0;
    if (algorithm_.digest != nullptr) {
      size = algorithm_.digest->size;
      require(HMAC_Final(hmac_.get(), bytes, nullptr) == 1);
    } else if (algorithm_.cipher != nullptr) {
      require(CMAC_Final(cmac_.get(), bytes, &size) == 1);
    } else {
      require(EVP_MAC_final(poly1305_.get(), bytes, &size, sizeof bytes) == 1);
    }
    return make_binary(heap, ByteSpan(bytes, size));
  }

  MacAlgorithm algorithm() const { return algorithm_; }

private:
  // A key often signs many messages in a row, and taking it in is half the work of a short one.
  void start_hmac(const Digest& digest, ByteSpan key) {
    if (!hmac_) hmac_.reset(required(HMAC_CTX_new()));
    if (&digest == keyed_digest_ && key.size() == key_size_ && CRYPTO_memcmp(key.data(), key_, key_size_) == 0) {
      return require(HMAC_Init_ex(hmac_.get(), nullptr, 0, nullptr, nullptr) == 1);
    }
    keyed_digest_ = nullptr;
    require(HMAC_Init_ex(hmac_.get(), key.data(), static_cast<int>(key.size()), digest.method, nullptr) == 1);
    if (key.size() > sizeof key_) return;
    keyed_digest_ = &digest;
    key_size_ = key.size();
    std::ranges::copy(key, key_);
  }

  int update(ByteSpan piece) {
    if (algorithm_.digest != nullptr) return HMAC_Update(hmac_.get(), piece.data(), piece.size());
    if (algorithm_.cipher != nullptr) return CMAC_Update(cmac_.get(), piece.data(), piece.size());
    return EVP_MAC_update(poly1305_.get(), piece.data(), piece.size());
  }

  MacAlgorithm algorithm_;
  Owned<HMAC_CTX, HMAC_CTX_free> hmac_;
  const Digest* keyed_digest_ = nullptr;
  uint8_t key_[64];
  size_t key_size_ = 0;
  Owned<CMAC_CTX, CMAC_CTX_free> cmac_;
  Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> poly1305_;
};

struct MacState final : Resource {
  std::mutex mutex;
  Mac mac;
  bool is_finished = false;
};

Result mac_of(Context& context, Term type, Term subtype, Term key_data, Term iodata) {
  const Bytes key(key_data, Bytes::kPlainly);
  const Bytes data(iodata);
  const MacAlgorithm algorithm = mac_algorithm(type, subtype, key.size());
  const auto authenticate = [algorithm](Heap& heap, ByteSpan key_bytes, ByteSpan bytes) {
    thread_local Mac mac;
    mac.start(algorithm, key_bytes);
    mac.add(bytes);
    return mac.finish(heap);
  };
  return compute(context, algorithm.cost(key.size() + data.size()), authenticate, key, data);
}

Result mac_start(Context& context, Term type, Term subtype, Term key_data) {
  const Bytes key(key_data, Bytes::kPlainly);
  const MacAlgorithm algorithm = mac_algorithm(type, subtype, key.size());
  const auto start = [algorithm](Heap& heap, ByteSpan key_bytes) {
    auto* state = new MacState();
    const Term term = make_resource(heap, state);
    state->mac.start(algorithm, key_bytes);
    return term;
  };
  return compute(context, algorithm.cost(key.size()), start, key);
}

Term add_to(Heap& /*heap*/, MacState& state, ByteSpan data) {
  const std::lock_guard lock(state.mutex);
  require(!state.is_finished, "The MAC is finished");
  state.mac.add(data);
  return "ok"_atom;
}

Result mac_add(Context& context, Term term, Term iodata) {
  auto& state = state_of<MacState>(term);
  const Bytes data(iodata);
  return compute_with(context, state.mac.algorithm().cost(data.size()), state, add_to, data);
}

Result mac_finish(Context& context, Term term) {
  auto& state = state_of<MacState>(term);
  const std::lock_guard lock(state.mutex);
  require(!std::exchange(state.is_finished, true), "The MAC is finished");
  return state.mac.finish(context.heap);
}

constexpr Builtin kBuiltins[] = {
    operation<mac_of, "mac">(),
    operation<mac_start, "mac_start">(),
    operation<mac_add, "mac_add">(),
    operation<mac_finish, "mac_finish">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
