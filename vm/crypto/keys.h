// vm/crypto/keys.h: libcrypto's form of a key, and the keys that were used last.
//
// Erlang code passes a key's numbers to every call. Preparing them (Montgomery forms, blinding, the public half) can
// cost as much as the operation itself, so a prepared key is kept for the next call.
// Threads: any. A key does not change once it is made.
#pragma once

#include <array>
#include <functional>
#include <mutex>

#include "vm/crypto/arguments.h"

namespace clause::crypto {

using Key = std::shared_ptr<EVP_PKEY>;
using KeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;

// Null if libcrypto refuses the parameters.
Key import_key(const char* type, bool is_private, const OSSL_PARAM* parameters);
KeyContext start_generating(const char* type);
Key generate_key(const KeyContext& generator);
KeyContext context_for(const Key& key);

// Stands for a key without giving it away, so that it can be compared in the ordinary way.
using Fingerprint = std::array<uint8_t, 32>;
// The label tells apart the keys that have the same parts.
Fingerprint fingerprint_of(std::string_view label, std::span<const std::string> parts);

class KeyCache {
public:
  // Each gives null for a key that is not there.
  Key find(const Fingerprint& fingerprint);
  Key take(const Fingerprint& fingerprint);
  // Replaces the key that was used longest ago.
  void add(const Fingerprint& fingerprint, Key key);

private:
  struct Entry {
    Fingerprint fingerprint{};
    Key key;
    uint64_t last_use = 0;
  };

  Entry* entry_for(const Fingerprint& fingerprint);

  std::mutex mutex_;
  std::array<Entry, 64> entries_;
  uint64_t uses_ = 0;
};

// For keys that sign, verify and encrypt. Those that agree on a secret are not kept: forward secrecy needs them gone.
Key lasting_key(const Fingerprint& fingerprint, const std::function<Key()>& import);

}  // namespace clause::crypto
