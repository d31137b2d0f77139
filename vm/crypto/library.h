// vm/crypto/library.h: libcrypto, which is set up at its first use, and its algorithms by name.
//
// Threads: any.
#pragma once

#include <openssl/evp.h>

#include "vm/exec/builtin.h"
#include "vm/memory/references.h"
#include "vm/support/owned.h"

namespace clause::crypto {

// Reads no configuration file, so that a program behaves alike on every machine.
void initialise();

// The name is an atom that spells libcrypto's own. Each gives null for an unknown one; the result lives as long as the
// VM.
const EVP_MD* find_digest(Term name);
const EVP_CIPHER* find_cipher(Term name);
EVP_MAC* find_mac(Term name);

// A builtin's parameter: a resource of this class.
template <class State>
struct StateOf {
  static bool accepts(Term term) { return resource_of<State>(term) != nullptr; }
  explicit StateOf(Term term) : state(*resource_of<State>(term)) {}
  State& state;
};

inline void charge_for(Context& context, size_t bytes) {
  constexpr size_t kBytesPerReduction = 16;
  constexpr size_t kReductionsPerCall = 20;
  context.charge(kReductionsPerCall + bytes / kBytesPerReduction);
}

// The result of a builtin that libcrypto refused, which module crypto turns into OTP's error.
Term refusal();

}  // namespace clause::crypto
