// vm/crypto/power_builtins.cpp: modular exponentiation, and Diffie-Hellman over a prime field.
//
// Threads: any.
#include <openssl/dh.h>
#include <openssl/objects.h>

#include "vm/crypto/operation.h"

namespace clause::crypto {
namespace {

using SharedNumber = std::shared_ptr<BIGNUM>;

// With a secret exponent and an odd modulus, the time does not depend on the exponent.
Result modular_power(Context& context, Term base_part, Term exponent_part, Term modulus_part, Term is_secret) {
  expect_plainly(is_key_part(base_part) && is_key_part(exponent_part) && is_key_part(modulus_part));
  const SharedNumber base = to_number(base_part, "Bad base");
  const SharedNumber exponent = to_number(exponent_part, "Bad exponent");
  const SharedNumber modulus = to_number(modulus_part, "Bad modulus");
  if (is_secret.is_true() && BN_is_odd(modulus.get()) == 1) BN_set_flags(exponent.get(), BN_FLG_CONSTTIME);
  const int bits = std::max(BN_num_bits(modulus.get()), BN_num_bits(base.get()));
  return compute(context, cost_of_power(bits, BN_num_bits(exponent.get())), [=](Heap& heap) {
    const Number power(required(BN_new()));
    const Owned<BN_CTX, BN_CTX_free> scratch(required(BN_CTX_new()));
    expect_plainly(BN_mod_exp(power.get(), base.get(), exponent.get(), modulus.get(), scratch.get()) == 1);
    return number_to_binary(heap, power.get());
  });
}

// The private key may be `undefined`.
std::shared_ptr<DH> make_party(Term prime_part, Term generator_part, Term private_part) {
  Number prime = to_number(prime_part, "Bad prime");
  Number generator = to_number(generator_part, "Bad generator");
  std::shared_ptr<DH> party(required(DH_new()), DH_free);
  DH_set0_pqg(party.get(), prime.release(), nullptr, generator.release());
  if (!private_part.same_word("undefined"_atom)) {
    DH_set0_key(party.get(), nullptr, to_number(private_part, "Bad private key").release());
  }
  return party;
}

Nanoseconds cost_for(const DH* party) {
  constexpr int kLongestKeyOfKnownGroup = 400;
  int key_bits = DH_get_nid(party) != NID_undef ? kLongestKeyOfKnownGroup : DH_bits(party);
  if (DH_get_length(party) > 0) key_bits = static_cast<int>(DH_get_length(party));
  if (DH_get0_priv_key(party) != nullptr) key_bits = BN_num_bits(DH_get0_priv_key(party));
  return cost_of_power(DH_bits(party), key_bits);
}

// A length of zero leaves that of the private key to libcrypto.
Result dh_generate(Context& context, Term prime, Term generator, Term key_length, Term private_part) {
  const std::shared_ptr<DH> party = make_party(prime, generator, private_part);
  const std::optional<int> key_bits = to_count(key_length);
  expect(key_bits.has_value(), "Bad key length");
  if (*key_bits > 0) DH_set_length(party.get(), std::min(*key_bits, DH_bits(party.get()) - 1));
  return compute(context, cost_for(party.get()), [party](Heap& heap) {
    require(DH_generate_key(party.get()) == 1, "Can't generate DH key pair");
    return heap.tuple(number_to_binary(heap, DH_get0_pub_key(party.get())),
                      number_to_binary(heap, DH_get0_priv_key(party.get())));
  });
}

Result dh_agree(Context& context, Term prime, Term generator, Term peer_part, Term private_part) {
  const SharedNumber peer = to_number(peer_part, "Bad public key");
  expect(is_key_part(private_part), "Bad private key");
  const std::shared_ptr<DH> party = make_party(prime, generator, private_part);
  // RFC 7919, 5.1: any other public key would fix the secret.
  const Number limit(required(BN_dup(DH_get0_p(party.get()))));
  require(
      BN_sub_word(limit.get(), 1) == 1 && BN_cmp(peer.get(), BN_value_one()) > 0 && BN_cmp(peer.get(), limit.get()) < 0,
      "The public key is out of range");
  return compute(context, cost_for(party.get()), [party, peer](Heap& heap) {
    Output secret(heap, static_cast<size_t>(DH_size(party.get())));
    const int size = DH_compute_key(secret.data(), peer.get(), party.get());
    require(size > 0, "Can't compute the shared secret");
    return secret.finish(static_cast<size_t>(size));
  });
}

constexpr Builtin kBuiltins[] = {
    operation<modular_power, "modular_power">(),
    operation<dh_generate, "dh_generate">(),
    operation<dh_agree, "dh_agree">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
