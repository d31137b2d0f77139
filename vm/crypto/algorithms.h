// vm/crypto/algorithms.h: the digests and ciphers that there are.
//
// Threads: any. An algorithm lives as long as the VM.
#pragma once

#include "vm/crypto/operation.h"

namespace clause::crypto {

struct Digest {
  bool load();

  const char* name;
  const char* library_name;
  Nanoseconds cost_per_kilobyte;
  size_t size = 0;  // given here only where the output may have any length
  const EVP_MD* method = nullptr;
};

struct Cipher {
  bool load();
  bool is_authenticated() const { return (flags & EVP_CIPH_FLAG_AEAD_CIPHER) != 0; }
  bool has_variable_key() const { return (flags & EVP_CIPH_VARIABLE_LENGTH) != 0; }
  unsigned long mode() const { return flags & EVP_CIPH_MODE; }
  void expect_key_size(size_t size) const;

  const char* name;
  const char* library_name;
  Nanoseconds cost_per_kilobyte;
  // For a name that leaves the size of the key open: its own row is for 16 bytes, and these are for 24 and 32.
  const char* for_longer_keys[2] = {};
  const Cipher* longer[2] = {};
  const EVP_CIPHER* method = nullptr;
  unsigned long flags = 0;
  size_t key_size = 0, iv_size = 0, block_size = 0;
};

// Null for an unknown name.
const Digest* find_digest(Term name);
const Digest& digest_named(Term name, const char* complaint = "Bad digest type");
const Cipher& cipher_named(Term name, size_t key_size);

}  // namespace clause::crypto
