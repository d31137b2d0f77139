// vm/crypto/library.h: libcrypto, which is set up at its first use, and how work on it fails.
//
// Digests, ciphers, HMAC, CMAC, curves and Diffie-Hellman use interfaces that OpenSSL 3 calls deprecated. These take
// objects where their successors take names, which would be looked up again in every call.
// Threads: any.
#pragma once

#include <openssl/evp.h>

#include <span>

#include "vm/memory/heap.h"
#include "vm/support/owned.h"
#include "vm/term/atoms.h"

namespace clause::crypto {

using ByteSpan = std::span<const uint8_t>;

// Reads no configuration file, so that a program behaves alike on every machine.
void initialise();

// Thrown by an operation, and never through libcrypto. The text is a constant, so that no key can get into a report.
struct Failure {
  // {error, Kind, Text}, which module crypto raises in OTP's form.
  Term to_term(Heap& heap) const;

  Term kind;
  const char* text;
};

[[noreturn]] void fail_with(Term kind, const char* text);

// For the caller's mistakes.
inline void expect(bool holds, const char* otherwise) {
  if (!holds) fail_with("badarg"_atom, otherwise);
}

// For what libcrypto refuses.
inline void require(bool succeeded, const char* otherwise = "The operation failed") {
  if (!succeeded) fail_with("error"_atom, otherwise);
}

template <class Object>
Object* required(Object* made) {
  require(made != nullptr);
  return made;
}

// For a check whose failure is an answer, such as that of a signature. It forgets libcrypto's reasons.
bool passed(int status);

}  // namespace clause::crypto
