// vm/crypto/cipher_context.h: libcrypto's context of a cipher, which is cheaper to reuse than to make.
//
// Threads: one at a time.
#pragma once

#include "vm/crypto/algorithms.h"

namespace clause::crypto {

class CipherContext {
public:
  EVP_CIPHER_CTX* get() const { return context_.get(); }
  const Cipher& cipher() const { return *cipher_; }

  // Gives false if the context already had this cipher, and so has kept its settings.
  bool choose(const Cipher& cipher) {
    if (cipher_ == &cipher) return false;
    cipher_ = nullptr;
    EVP_CIPHER_CTX_reset(get());
    require(EVP_CipherInit_ex2(get(), cipher.method, nullptr, nullptr, 1, nullptr) == 1);
    cipher_ = &cipher;
    return true;
  }

  void copy(const CipherContext& original) {
    require(EVP_CIPHER_CTX_copy(get(), original.get()) == 1);
    cipher_ = original.cipher_;
  }

  // A null key or IV leaves the one that is there.
  void start(const uint8_t* key, const uint8_t* iv, bool encrypts) {
    require(EVP_CipherInit_ex2(get(), nullptr, key, iv, encrypts ? 1 : 0, nullptr) == 1);
  }

  bool control(int request, size_t number, const uint8_t* bytes = nullptr) {
    return passed(EVP_CIPHER_CTX_ctrl(get(), request, static_cast<int>(number), const_cast<uint8_t*>(bytes)));
  }

  // Gives how many bytes it wrote.
  size_t transform(uint8_t* output, ByteSpan input) {
    size_t total = 0;
    for_each_piece(input, [&](ByteSpan piece) {
      int size = 0;
      require(EVP_CipherUpdate(get(), output + total, &size, piece.data(), static_cast<int>(piece.size())) == 1);
      total += static_cast<size_t>(size);
    });
    return total;
  }

private:
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_{required(EVP_CIPHER_CTX_new())};
  const Cipher* cipher_ = nullptr;
};

}  // namespace clause::crypto
