// vm/crypto/keys.cpp: making keys, and keeping those that were used last.
//
// Threads: see the header.
#include "vm/crypto/keys.h"

#include <algorithm>

#include "vm/crypto/algorithms.h"

namespace clause::crypto {
namespace {

KeyContext context_of_type(const char* type) {
  return KeyContext(required(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr)));
}

}  // namespace

Key import_key(const char* type, bool is_private, const OSSL_PARAM* parameters) {
  const KeyContext importer = context_of_type(type);
  require(EVP_PKEY_fromdata_init(importer.get()) == 1);
  EVP_PKEY* key = nullptr;
  const int selection = is_private ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
  if (!passed(EVP_PKEY_fromdata(importer.get(), &key, selection, const_cast<OSSL_PARAM*>(parameters)))) return nullptr;
  return {key, EVP_PKEY_free};
}

KeyContext start_generating(const char* type) {
  KeyContext generator = context_of_type(type);
  require(EVP_PKEY_keygen_init(generator.get()) == 1);
  return generator;
}

Key generate_key(const KeyContext& generator) {
  EVP_PKEY* key = nullptr;
  require(EVP_PKEY_generate(generator.get(), &key) == 1, "Can't generate a key pair");
  return {key, EVP_PKEY_free};
}

KeyContext context_for(const Key& key) {
  return KeyContext(required(EVP_PKEY_CTX_new_from_pkey(nullptr, key.get(), nullptr)));
}

Fingerprint fingerprint_of(std::string_view label, std::span<const std::string> parts) {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> hash(required(EVP_MD_CTX_new()));
  require(EVP_DigestInit_ex2(hash.get(), digest_named("sha256"_atom).method, nullptr) == 1);
  const auto add = [&](std::string_view bytes) {
    const size_t size = bytes.size();
    require(EVP_DigestUpdate(hash.get(), &size, sizeof size) == 1 &&
            EVP_DigestUpdate(hash.get(), bytes.data(), size) == 1);
  };
  add(label);
  for (const std::string& part : parts) add(part);
  Fingerprint fingerprint;
  require(EVP_DigestFinal_ex(hash.get(), fingerprint.data(), nullptr) == 1);
  return fingerprint;
}

KeyCache::Entry* KeyCache::entry_for(const Fingerprint& fingerprint) {
  const auto found = std::ranges::find(entries_, fingerprint, &Entry::fingerprint);
  return found == entries_.end() ? nullptr : &*found;
}

Key KeyCache::find(const Fingerprint& fingerprint) {
  const std::lock_guard lock(mutex_);
  Entry* entry = entry_for(fingerprint);
  if (entry == nullptr) return nullptr;
  entry->last_use = ++uses_;
  return entry->key;
}

Key KeyCache::take(const Fingerprint& fingerprint) {
  const std::lock_guard lock(mutex_);
  Entry* entry = entry_for(fingerprint);
  return entry == nullptr ? nullptr : std::exchange(*entry, {}).key;
}

void KeyCache::add(const Fingerprint& fingerprint, Key key) {
  const std::lock_guard lock(mutex_);
  *std::ranges::min_element(entries_, {}, &Entry::last_use) = {fingerprint, std::move(key), ++uses_};
}

Key lasting_key(const Fingerprint& fingerprint, const std::function<Key()>& import) {
  static KeyCache& cache = *new KeyCache();  // never destroyed: the pool's threads outlive main()
  Key key = cache.find(fingerprint);
  if (key == nullptr) {
    key = import();
    if (key != nullptr) cache.add(fingerprint, key);
  }
  return key;
}

}  // namespace clause::crypto
