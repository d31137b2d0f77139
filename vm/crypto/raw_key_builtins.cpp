// vm/crypto/raw_key_builtins.cpp: the algorithms whose keys are plain bytes: X25519, X448, EdDSA, and the post-quantum
// ML-KEM, ML-DSA and SLH-DSA.
//
// Threads: any.
#include <openssl/core_names.h>

#include "vm/crypto/keys.h"
#include "vm/crypto/name_table.h"
#include "vm/crypto/operation.h"
#include "vm/term/shorthands.h"

namespace clause::crypto {
namespace {

enum class Use : uint8_t { agreeing, signing, encapsulating, post_quantum_signing };

struct KeyType {
  bool load() {
    return Owned<EVP_KEYMGMT, EVP_KEYMGMT_free>(EVP_KEYMGMT_fetch(nullptr, library_name, nullptr)) != nullptr;
  }

  const char* name;
  const char* library_name;
  Use use;
  Nanoseconds cost;  // of its slowest operation
};

constexpr KeyType kKeyTypes[] = {
    {"ed25519", "ED25519", Use::signing, 100'000},
    {"ed448", "ED448", Use::signing, 300'000},
    {"x25519", "X25519", Use::agreeing, 40'000},
    {"x448", "X448", Use::agreeing, 200'000},
    {"mlkem512", "ML-KEM-512", Use::encapsulating, 40'000},
    {"mlkem768", "ML-KEM-768", Use::encapsulating, 60'000},
    {"mlkem1024", "ML-KEM-1024", Use::encapsulating, 80'000},
    {"slh_dsa_sha2_256f", "SLH-DSA-SHA2-256f", Use::post_quantum_signing, kSlow},
    {"slh_dsa_sha2_256s", "SLH-DSA-SHA2-256s", Use::post_quantum_signing, kSlow},
    {"slh_dsa_shake_256f", "SLH-DSA-SHAKE-256f", Use::post_quantum_signing, kSlow},
    {"slh_dsa_shake_256s", "SLH-DSA-SHAKE-256s", Use::post_quantum_signing, kSlow},
    {"slh_dsa_sha2_192f", "SLH-DSA-SHA2-192f", Use::post_quantum_signing, kSlow},
    {"slh_dsa_sha2_192s", "SLH-DSA-SHA2-192s", Use::post_quantum_signing, kSlow},
    {"slh_dsa_shake_192f", "SLH-DSA-SHAKE-192f", Use::post_quantum_signing, kSlow},
    {"slh_dsa_shake_192s", "SLH-DSA-SHAKE-192s", Use::post_quantum_signing, kSlow},
    {"slh_dsa_sha2_128f", "SLH-DSA-SHA2-128f", Use::post_quantum_signing, kSlow},
    {"slh_dsa_sha2_128s", "SLH-DSA-SHA2-128s", Use::post_quantum_signing, kSlow},
    {"slh_dsa_shake_128f", "SLH-DSA-SHAKE-128f", Use::post_quantum_signing, kSlow},
    {"slh_dsa_shake_128s", "SLH-DSA-SHAKE-128s", Use::post_quantum_signing, kSlow},
    {"mldsa87", "ML-DSA-87", Use::post_quantum_signing, 950'000},
    {"mldsa65", "ML-DSA-65", Use::post_quantum_signing, 800'000},
    {"mldsa44", "ML-DSA-44", Use::post_quantum_signing, 500'000},
};

NameTable<KeyType>& key_types() {
  static auto& table = *new NameTable<KeyType>(kKeyTypes);
  return table;
}

const KeyType& key_type(Term name) {
  const KeyType* type = key_types().find(name);
  expect(type != nullptr, "Bad algorithm");
  return *type;
}

const KeyType& key_type(Term name, Use use) {
  const KeyType& type = key_type(name);
  expect(type.use == use, "Bad algorithm");
  return type;
}

template <Use Wanted>
Result list_key_types(Context& context) {
  return key_types().available(context.heap, [](const KeyType& type) { return type.use == Wanted; });
}

// A key as it was given: public, private, or the seed of a private one.
struct KeyBytes {
  static KeyBytes of_public(Term part) { return {OSSL_PKEY_PARAM_PUB_KEY, read(part)}; }

  static KeyBytes of_private(Term term) {
    if (is_tagged_pair(term, "seed"_atom)) return {"seed", read(Tuple(term)[1])};
    return {OSSL_PKEY_PARAM_PRIV_KEY, read(is_tagged_pair(term, "expandedkey"_atom) ? Tuple(term)[1] : term)};
  }

  static std::string read(Term part) {
    expect(is_key_part(part), "Bad key");
    return key_part_bytes(part);
  }

  OSSL_PARAM parameter() const {
    return OSSL_PARAM_construct_octet_string(role, const_cast<char*>(bytes.data()), bytes.size());
  }

  // Null if libcrypto refuses the bytes. It would take no bytes for an empty key.
  Key import(const KeyType& type, OSSL_PARAM other_half = OSSL_PARAM_construct_end()) const {
    const OSSL_PARAM parameters[] = {parameter(), other_half, OSSL_PARAM_construct_end()};
    const bool is_private = std::string_view(role) != OSSL_PKEY_PARAM_PUB_KEY;
    return bytes.empty() ? nullptr : import_key(type.library_name, is_private, parameters);
  }

  Fingerprint fingerprint(const KeyType& type) const {
    return fingerprint_of(std::string(type.name) + role, {&bytes, 1});
  }

  const char* role;
  std::string bytes;
};

Key checked(Key key) {
  require(key != nullptr, "Bad key");
  return key;
}

std::string export_part(const Key& key, const char* role) {
  size_t size = 0;
  require(EVP_PKEY_get_octet_string_param(key.get(), role, nullptr, 0, &size) == 1, "Bad key");
  std::string bytes(size, '\0');
  require(EVP_PKEY_get_octet_string_param(key.get(), role, reinterpret_cast<uint8_t*>(bytes.data()), size, &size) == 1);
  return bytes;
}

// A new ML-KEM key waits here for its one use, since reading it back costs more than making it did.
KeyCache& unused_keys() {
  static KeyCache& cache = *new KeyCache();  // never destroyed: the pool's threads outlive main()
  return cache;
}

Term key_pair(Heap& heap, const Key& key, const std::string& private_bytes) {
  return heap.tuple(make_binary(heap, export_part(key, OSSL_PKEY_PARAM_PUB_KEY)), make_binary(heap, private_bytes));
}

// The private key is `undefined` for a new one.
Result raw_generate(Context& context, Term name, Term private_part) {
  const KeyType& type = key_type(name);
  if (!private_part.same_word("undefined"_atom)) {
    return compute(context, type.cost, [&type, given = KeyBytes::of_private(private_part)](Heap& heap) {
      const Key key = checked(given.import(type));
      return key_pair(heap, key, export_part(key, OSSL_PKEY_PARAM_PRIV_KEY));
    });
  }
  return compute(context, type.cost, [&type](Heap& heap) {
    const Key key = generate_key(start_generating(type.library_name));
    const KeyBytes made{OSSL_PKEY_PARAM_PRIV_KEY, export_part(key, OSSL_PKEY_PARAM_PRIV_KEY)};
    if (type.use == Use::encapsulating) unused_keys().add(made.fingerprint(type), key);
    return key_pair(heap, key, made.bytes);
  });
}

Result raw_agree(Context& context, Term name, Term peer_part, Term private_part) {
  const KeyType& type = key_type(name, Use::agreeing);
  const KeyBytes peer = KeyBytes::of_public(peer_part);
  const KeyBytes own = KeyBytes::of_private(private_part);
  return compute(context, type.cost, [&type, peer, own](Heap& heap) {
    // Given no public half, libcrypto computes it, which doubles the work. Agreeing never reads it, so any will do.
    const KeyContext agreement = context_for(checked(own.import(type, peer.parameter())));
    require(EVP_PKEY_derive_init(agreement.get()) == 1 &&
            EVP_PKEY_derive_set_peer_ex(agreement.get(), checked(peer.import(type)).get(), 0) == 1);
    size_t size = peer.bytes.size();
    Output secret(heap, size);
    require(EVP_PKEY_derive(agreement.get(), secret.data(), &size) == 1, "Can't compute the shared secret");
    return secret.finish(size);
  });
}

struct Signer {
  Signer(Term name, const KeyBytes& given) : type(key_type(name)) {
    expect(type.use == Use::signing || type.use == Use::post_quantum_signing, "Bad algorithm");
    key = lasting_key(given.fingerprint(type), [&] { return given.import(type); });
    expect(key != nullptr, "Bad key");
  }

  Nanoseconds cost(size_t message_size) const {
    constexpr Nanoseconds kHashingCostPerKilobyte = 4000;
    return type.cost + cost_of(message_size, kHashingCostPerKilobyte);
  }

  const KeyType& type;
  Key key;
};

using MessageContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

Result raw_sign(Context& context, Term name, Term iodata, Term private_part) {
  const Bytes message(iodata);
  const Signer signer(name, KeyBytes::of_private(private_part));
  const auto sign = [key = signer.key](Heap& heap, ByteSpan bytes) {
    const MessageContext signing(required(EVP_MD_CTX_new()));
    auto size = static_cast<size_t>(EVP_PKEY_get_size(key.get()));
    Output signature(heap, size);
    require(EVP_DigestSignInit_ex(signing.get(), nullptr, nullptr, nullptr, nullptr, key.get(), nullptr) == 1 &&
            EVP_DigestSign(signing.get(), signature.data(), &size, bytes.data(), bytes.size()) == 1);
    return signature.finish(size);
  };
  return compute(context, signer.cost(message.size()), sign, message);
}

Result raw_verify(Context& context, Term name, Term iodata, Term signature, Term public_part) {
  const Bytes message(iodata);
  expect(is_binary(signature), "Binary expected");
  const Signer signer(name, KeyBytes::of_public(public_part));
  const auto verify = [key = signer.key](Heap& /*heap*/, ByteSpan bytes, ByteSpan claim) {
    const MessageContext verifying(required(EVP_MD_CTX_new()));
    require(EVP_DigestVerifyInit_ex(verifying.get(), nullptr, nullptr, nullptr, nullptr, key.get(), nullptr) == 1);
    return Term::boolean(
        passed(EVP_DigestVerify(verifying.get(), claim.data(), claim.size(), bytes.data(), bytes.size())));
  };
  return compute(context, signer.cost(message.size()), verify, message, Bytes(signature));
}

Result encapsulate(Context& context, Term name, Term public_part) {
  const KeyType& type = key_type(name, Use::encapsulating);
  return compute(context, type.cost, [&type, peer = KeyBytes::of_public(public_part)](Heap& heap) {
    const KeyContext sender = context_for(checked(peer.import(type)));
    size_t capsule_size = 0;
    size_t secret_size = 0;
    require(EVP_PKEY_encapsulate_init(sender.get(), nullptr) == 1 &&
            EVP_PKEY_encapsulate(sender.get(), nullptr, &capsule_size, nullptr, &secret_size) == 1);
    Output capsule(heap, capsule_size);
    Output secret(heap, secret_size);
    require(EVP_PKEY_encapsulate(sender.get(), capsule.data(), &capsule_size, secret.data(), &secret_size) == 1);
    return heap.tuple(secret.finish(secret_size), capsule.finish(capsule_size));
  });
}

Result decapsulate(Context& context, Term name, Term private_part, Term capsule) {
  const KeyType& type = key_type(name, Use::encapsulating);
  expect(is_binary(capsule), "Binary expected");
  const auto open = [&type, own = KeyBytes::of_private(private_part)](Heap& heap, ByteSpan bytes) {
    const Key unused = unused_keys().take(own.fingerprint(type));
    const KeyContext receiver = context_for(unused ? unused : checked(own.import(type)));
    size_t size = 0;
    require(EVP_PKEY_decapsulate_init(receiver.get(), nullptr) == 1 &&
            EVP_PKEY_decapsulate(receiver.get(), nullptr, &size, bytes.data(), bytes.size()) == 1);
    Output secret(heap, size);
    require(EVP_PKEY_decapsulate(receiver.get(), secret.data(), &size, bytes.data(), bytes.size()) == 1,
            "Can't decapsulate");
    return secret.finish(size);
  };
  return compute(context, type.cost, open, Bytes(capsule));
}

constexpr Builtin kBuiltins[] = {
    operation<list_key_types<Use::encapsulating>, "key_encapsulations">(),
    operation<list_key_types<Use::post_quantum_signing>, "post_quantum_signatures">(),
    operation<raw_generate, "raw_generate">(),
    operation<raw_agree, "raw_agree">(),
    operation<raw_sign, "raw_sign">(),
    operation<raw_verify, "raw_verify">(),
    operation<encapsulate, "encapsulate">(),
    operation<decapsulate, "decapsulate">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
