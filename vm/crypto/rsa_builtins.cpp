// vm/crypto/rsa_builtins.cpp: RSA and DSA, whose keys are lists of numbers.
//
// Threads: any.
#include <openssl/core_names.h>
#include <openssl/param_build.h>

#include "ports/blocking_pool.h"
#include "vm/crypto/keys.h"
#include "vm/crypto/rsa_options.h"
#include "vm/data/lists.h"

namespace clause::crypto {
namespace {

// libcrypto's names for the numbers of a key, in OTP's order.
constexpr const char* kRsaParts[] = {OSSL_PKEY_PARAM_RSA_E,         OSSL_PKEY_PARAM_RSA_N,
                                     OSSL_PKEY_PARAM_RSA_D,         OSSL_PKEY_PARAM_RSA_FACTOR1,
                                     OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
                                     OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1};
constexpr const char* kDsaPublicParts[] = {OSSL_PKEY_PARAM_FFC_P, OSSL_PKEY_PARAM_FFC_Q, OSSL_PKEY_PARAM_FFC_G,
                                           OSSL_PKEY_PARAM_PUB_KEY};
constexpr const char* kDsaPrivateParts[] = {OSSL_PKEY_PARAM_FFC_P, OSSL_PKEY_PARAM_FFC_Q, OSSL_PKEY_PARAM_FFC_G,
                                            OSSL_PKEY_PARAM_PRIV_KEY};
constexpr size_t kRsaPublicParts = 2;
constexpr size_t kRsaShortPrivateParts = 3;

// A key, and what one use of it costs.
struct CostedKey {
  Key key;
  Nanoseconds cost;
};

int bits_in(const std::string& part) { return static_cast<int>(part.size() * 8); }

std::vector<std::string> read_parts(Term list, const char* complaint) {
  expect(ListElements::accepts(list), complaint);
  std::vector<std::string> parts;
  for (const Term part : ListElements(list)) {
    expect(is_key_part(part) && parts.size() < std::size(kRsaParts), complaint);
    parts.push_back(key_part_bytes(part));
  }
  return parts;
}

Key key_from(const char* type, bool is_private, const char* const* names, const std::vector<std::string>& parts) {
  Key key = lasting_key(fingerprint_of(std::string(type) + names[parts.size() - 1], parts), [&] {
    const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(required(OSSL_PARAM_BLD_new()));
    std::vector<Number> numbers;
    for (size_t index = 0; index < parts.size(); ++index) {
      numbers.push_back(to_number(span_of(parts[index])));
      require(OSSL_PARAM_BLD_push_BN(builder.get(), names[index], numbers.back().get()) == 1);
    }
    const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(required(OSSL_PARAM_BLD_to_param(builder.get())));
    return import_key(type, is_private, parameters.get());
  });
  expect(key != nullptr, "Bad key");
  return key;
}

CostedKey rsa_key(Term list, bool is_private) {
  const char* complaint = is_private ? "Couldn't get RSA private key" : "Couldn't get RSA public key";
  const std::vector<std::string> parts = read_parts(list, complaint);
  const bool has_factors = parts.size() == std::size(kRsaParts);
  expect(is_private ? has_factors || parts.size() == kRsaShortPrivateParts : parts.size() == kRsaPublicParts,
         complaint);
  const int bits = bits_in(parts[1]);
  const Nanoseconds cost = has_factors ? cost_of_power(bits_in(parts[3]), bits_in(parts[5])) +
                                             cost_of_power(bits_in(parts[4]), bits_in(parts[6]))
                                       : cost_of_power(bits, bits_in(parts[is_private ? 2 : 0]));
  return {key_from("RSA", is_private, kRsaParts, parts), cost};
}

CostedKey dsa_key(Term list, bool is_private) {
  const char* complaint = is_private ? "Couldn't get DSA private key" : "Couldn't get DSA public key";
  const std::vector<std::string> parts = read_parts(list, complaint);
  expect(parts.size() == std::size(kDsaPublicParts), complaint);
  return {key_from("DSA", is_private, is_private ? kDsaPrivateParts : kDsaPublicParts, parts),
          cost_of_power(bits_in(parts[0]), bits_in(parts[1]))};
}

// One of libcrypto's operations that turn bytes into other bytes.
struct Transformation {
  int (*start)(EVP_PKEY_CTX*);
  int (*run)(EVP_PKEY_CTX*, uint8_t* output, size_t* output_size, const uint8_t* input, size_t input_size);
};
constexpr Transformation kSign{EVP_PKEY_sign_init, EVP_PKEY_sign};
constexpr Transformation kRecover{EVP_PKEY_verify_recover_init, EVP_PKEY_verify_recover};
constexpr Transformation kEncrypt{EVP_PKEY_encrypt_init, EVP_PKEY_encrypt};
constexpr Transformation kDecrypt{EVP_PKEY_decrypt_init, EVP_PKEY_decrypt};

Result transform(Context& context, Transformation how, const CostedKey& costed, const RsaOptions& options, Term data) {
  expect(is_binary(data), "Binary expected");
  const auto run = [how, key = costed.key, options](Heap& heap, ByteSpan input) {
    const KeyContext operation = context_for(key);
    require(how.start(operation.get()) == 1);
    options.apply(operation.get());
    auto size = static_cast<size_t>(std::max(0, EVP_PKEY_get_size(key.get())));
    Output output(heap, size);
    require(how.run(operation.get(), output.data(), &size, input.data(), input.size()) == 1, "Couldn't get the result");
    return output.finish(size);
  };
  return compute(context, costed.cost, run, Bytes(data));
}

Result verify(Context& context, const CostedKey& costed, const RsaOptions& options, Term digest, Term signature) {
  expect(is_binary(digest) && is_binary(signature), "Binary expected");
  const auto run = [key = costed.key, options](Heap& /*heap*/, ByteSpan hash, ByteSpan claim) {
    const KeyContext operation = context_for(key);
    require(EVP_PKEY_verify_init(operation.get()) == 1);
    options.apply(operation.get());
    return Term::boolean(
        passed(EVP_PKEY_verify(operation.get(), claim.data(), claim.size(), hash.data(), hash.size())));
  };
  return compute(context, costed.cost, run, Bytes(digest), Bytes(signature));
}

RsaOptions signature_options(Term hash_name, Term list) {
  return RsaOptions::for_signatures(list, hash_name.same_word("none"_atom) ? nullptr : &digest_named(hash_name));
}

Result rsa_sign(Context& context, Term hash_name, Term digest, Term key, Term option_list) {
  const RsaOptions options = signature_options(hash_name, option_list);
  return transform(context, kSign, rsa_key(key, true), options, digest);
}

Result rsa_verify(Context& context, Term hash_name, Term digest, Term signature, Term key, Term option_list) {
  const RsaOptions options = signature_options(hash_name, option_list);
  return verify(context, rsa_key(key, false), options, digest, signature);
}

Result dsa_sign(Context& context, Term digest, Term key) {
  return transform(context, kSign, dsa_key(key, true), {}, digest);
}

Result dsa_verify(Context& context, Term digest, Term signature, Term key) {
  return verify(context, dsa_key(key, false), {}, digest, signature);
}

Result rsa_transform(Context& context, Term is_private, Term encrypts, Term data, Term key, Term option_list) {
  const RsaOptions options = RsaOptions::for_encryption(option_list);
  const Transformation with_private = encrypts.is_true() ? kSign : kDecrypt;
  const Transformation with_public = encrypts.is_true() ? kEncrypt : kRecover;
  return transform(context, is_private.is_true() ? with_private : with_public, rsa_key(key, is_private.is_true()),
                   options, data);
}

// Gives the numbers of the private key.
Result rsa_generate(Context& context, Term modulus_size, Term exponent_part) {
  const int bits = to_count(modulus_size).value_or(0);
  expect(bits >= 256 && bits <= OPENSSL_RSA_MAX_MODULUS_BITS, "Bad modulus size");
  const std::shared_ptr<BIGNUM> exponent = to_number(exponent_part, "Bad public exponent");
  return compute(context, kSlow, [bits, exponent](Heap& heap) {
    const KeyContext generator = start_generating("RSA");
    require(EVP_PKEY_CTX_set_rsa_keygen_bits(generator.get(), bits) > 0 &&
                EVP_PKEY_CTX_set1_rsa_keygen_pubexp(generator.get(), exponent.get()) > 0,
            "Bad modulus size or public exponent");
    EVP_PKEY_CTX_set_cb(generator.get(),
                        [](EVP_PKEY_CTX* /*generator*/) { return ports::is_blocking_job_cancelled() ? 0 : 1; });
    const Key key = generate_key(generator);
    ListBuilder parts(heap);
    for (const char* name : kRsaParts) {
      BIGNUM* number = nullptr;
      require(EVP_PKEY_get_bn_param(key.get(), name, &number) == 1);
      parts.push(number_to_binary(heap, Number(number).get()));
    }
    return parts.finish();
  });
}

constexpr Builtin kBuiltins[] = {
    operation<rsa_generate, "rsa_generate">(), operation<rsa_sign, "rsa_sign">(),
    operation<rsa_verify, "rsa_verify">(),     operation<rsa_transform, "rsa_transform">(),
    operation<dsa_sign, "dsa_sign">(),         operation<dsa_verify, "dsa_verify">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
