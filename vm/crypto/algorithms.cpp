// vm/crypto/algorithms.cpp: the tables of digests and ciphers, and the builtins that describe them.
//
// OpenSSL 3 keeps its old algorithms in a "legacy" provider, which may be a shared library. Their older methods are
// always linked in, and libcrypto runs a copy of such a method without asking any provider.
// Threads: any.
#include "vm/crypto/algorithms.h"

#include <openssl/md4.h>
#include <openssl/objects.h>

#include "vm/crypto/name_table.h"
#include "vm/data/maps.h"
#include "vm/term/shorthands.h"

namespace clause::crypto {
namespace {

constexpr Digest kDigests[] = {
    {"blake2s", "BLAKE2S-256", 2000},
    {"blake2b", "BLAKE2B-512", 1500},
    {"sm3", "SM3", 4000},
    {"shake256", "SHAKE-256", 2500, 32},
    {"shake128", "SHAKE-128", 2000, 16},
    {"sha3_512", "SHA3-512", 4500},
    {"sha3_384", "SHA3-384", 3000},
    {"sha3_256", "SHA3-256", 2500},
    {"sha3_224", "SHA3-224", 2500},
    {"sha512_256", "SHA2-512/256", 1500},
    {"sha512_224", "SHA2-512/224", 1500},
    {"sha512", "SHA2-512", 1500},
    {"sha384", "SHA2-384", 1500},
    {"sha256", "SHA2-256", 800},
    {"sha224", "SHA2-224", 800},
    {"sha", "SHA1", 800},
    {"ripemd160", "RIPEMD-160", 4000},
    {"md5", "MD5", 1500},
    {"md4", "MD4", 1000},
};

constexpr Cipher kCiphers[] = {
    {"aes_128_cbc", "AES-128-CBC", 1000},
    {"aes_192_cbc", "AES-192-CBC", 1000},
    {"aes_256_cbc", "AES-256-CBC", 1000},
    {"aes_cbc", "AES-128-CBC", 1000, {"aes_192_cbc", "aes_256_cbc"}},
    {"aes_128_ccm", "AES-128-CCM", 1000},
    {"aes_192_ccm", "AES-192-CCM", 1000},
    {"aes_256_ccm", "AES-256-CCM", 1000},
    {"aes_ccm", "AES-128-CCM", 1000, {"aes_192_ccm", "aes_256_ccm"}},
    {"aes_128_cfb128", "AES-128-CFB", 1500},
    {"aes_192_cfb128", "AES-192-CFB", 1500},
    {"aes_256_cfb128", "AES-256-CFB", 1500},
    {"aes_cfb128", "AES-128-CFB", 1500, {"aes_192_cfb128", "aes_256_cfb128"}},
    {"aes_128_cfb8", "AES-128-CFB8", 20000},
    {"aes_192_cfb8", "AES-192-CFB8", 20000},
    {"aes_256_cfb8", "AES-256-CFB8", 20000},
    {"aes_cfb8", "AES-128-CFB8", 20000, {"aes_192_cfb8", "aes_256_cfb8"}},
    {"aes_128_ctr", "AES-128-CTR", 300},
    {"aes_192_ctr", "AES-192-CTR", 300},
    {"aes_256_ctr", "AES-256-CTR", 300},
    {"aes_ctr", "AES-128-CTR", 300, {"aes_192_ctr", "aes_256_ctr"}},
    {"aes_128_ecb", "AES-128-ECB", 300},
    {"aes_192_ecb", "AES-192-ECB", 300},
    {"aes_256_ecb", "AES-256-ECB", 300},
    {"aes_ecb", "AES-128-ECB", 300, {"aes_192_ecb", "aes_256_ecb"}},
    {"aes_128_gcm", "AES-128-GCM", 300},
    {"aes_192_gcm", "AES-192-GCM", 300},
    {"aes_256_gcm", "AES-256-GCM", 300},
    {"aes_gcm", "AES-128-GCM", 300, {"aes_192_gcm", "aes_256_gcm"}},
    {"aes_128_ofb", "AES-128-OFB", 1000},
    {"aes_192_ofb", "AES-192-OFB", 1000},
    {"aes_256_ofb", "AES-256-OFB", 1000},
    {"chacha20", "ChaCha20", 500},
    {"chacha20_poly1305", "ChaCha20-Poly1305", 700},
    {"sm4_cbc", "SM4-CBC", 10000},
    {"sm4_ccm", "SM4-CCM", 10000},
    {"sm4_cfb", "SM4-CFB", 10000},
    {"sm4_ctr", "SM4-CTR", 10000},
    {"sm4_ecb", "SM4-ECB", 10000},
    {"sm4_gcm", "SM4-GCM", 10000},
    {"sm4_ofb", "SM4-OFB", 10000},
    {"des_ede3_cbc", "DES-EDE3-CBC", 35000},
    {"des_ede3_cfb", "DES-EDE3-CFB", 35000},
    {"des_cbc", "DES-CBC", 15000},
    {"des_cfb", "DES-CFB", 15000},
    {"des_ecb", "DES-ECB", 15000},
    {"blowfish_cbc", "BF-CBC", 8000},
    {"blowfish_cfb64", "BF-CFB", 8000},
    {"blowfish_ecb", "BF-ECB", 8000},
    {"blowfish_ofb64", "BF-OFB", 8000},
    {"rc2_cbc", "RC2-CBC", 20000},
    {"rc4", "RC4", 2000},
};

NameTable<Digest>& digests() {
  static auto& table = *new NameTable<Digest>(kDigests);
  return table;
}

NameTable<Cipher>& ciphers() {
  static auto& table = *new NameTable<Cipher>(kCiphers);
  return table;
}

const EVP_MD* legacy_md4() {
  EVP_MD* copy = required(EVP_MD_meth_dup(EVP_md4()));
  require(EVP_MD_meth_set_app_datasize(copy, sizeof(MD4_CTX)) == 1);  // the original leaves that to the provider
  return copy;
}

Term mode_name(unsigned long mode) {
  switch (mode) {
    case EVP_CIPH_ECB_MODE: return "ecb_mode"_atom;
    case EVP_CIPH_CBC_MODE: return "cbc_mode"_atom;
    case EVP_CIPH_CFB_MODE: return "cfb_mode"_atom;
    case EVP_CIPH_OFB_MODE: return "ofb_mode"_atom;
    case EVP_CIPH_CTR_MODE: return "ctr_mode"_atom;
    case EVP_CIPH_GCM_MODE: return "gcm_mode"_atom;
    case EVP_CIPH_CCM_MODE: return "ccm_mode"_atom;
    case EVP_CIPH_STREAM_CIPHER: return "stream_cipher"_atom;
    default: return "undefined"_atom;
  }
}

Result list_digests(Context& context) { return digests().available(context.heap); }

Result list_ciphers(Context& context) { return ciphers().available(context.heap); }

Result digest_info(Context& context, Term name) {
  const Digest* digest = find_digest(name);
  expect_plainly(digest != nullptr);
  return make_map(context.heap, "type"_atom, Term::small(EVP_MD_get_type(digest->method)), "size"_atom,
                  natural(digest->size), "block_size"_atom, Term::small(EVP_MD_get_block_size(digest->method)));
}

Result cipher_info(Context& context, Term name) {
  const Cipher* cipher = ciphers().find(name);
  expect_plainly(cipher != nullptr);
  const int type = EVP_CIPHER_get_type(cipher->method);
  const Term pairs[] = {
      "type"_atom,       type == NID_undef ? "undefined"_atom : Term::small(type),
      "mode"_atom,       mode_name(cipher->mode()),
      "prop_aead"_atom,  Term::boolean(cipher->is_authenticated()),
      "key_length"_atom, natural(cipher->key_size),
      "iv_length"_atom,  natural(cipher->iv_size),
      "block_size"_atom, natural(cipher->block_size),
  };
  return map_from_pairs(context.heap, pairs);
}

constexpr Builtin kBuiltins[] = {
    operation<list_digests, "digests">(),
    operation<list_ciphers, "ciphers">(),
    operation<digest_info, "digest_info">(),
    operation<cipher_info, "cipher_info">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace

bool Digest::load() {
  method = std::string_view(library_name) == "MD4" ? legacy_md4() : EVP_MD_fetch(nullptr, library_name, nullptr);
  if (method == nullptr) return false;
  if (size == 0) size = static_cast<size_t>(EVP_MD_get_size(method));
  return true;
}

bool Cipher::load() {
  method = EVP_CIPHER_fetch(nullptr, library_name, nullptr);
  if (method == nullptr) {
    const EVP_CIPHER* legacy = EVP_get_cipherbyname(library_name);
    if (legacy != nullptr) method = EVP_CIPHER_meth_dup(legacy);
  }
  if (method == nullptr) return false;
  flags = EVP_CIPHER_get_flags(method);
  key_size = static_cast<size_t>(EVP_CIPHER_get_key_length(method));
  iv_size = static_cast<size_t>(EVP_CIPHER_get_iv_length(method));
  block_size = static_cast<size_t>(EVP_CIPHER_get_block_size(method));
  for (size_t index = 0; index < std::size(longer) && for_longer_keys[index] != nullptr; ++index) {
    longer[index] = ciphers().find(intern(for_longer_keys[index]));
  }
  return true;
}

void Cipher::expect_key_size(size_t size) const {
  constexpr size_t kLongestVariableKey = 1024;
  expect(has_variable_key() ? size > 0 && size <= kLongestVariableKey : size == key_size, "Bad key size");
}

const Digest* find_digest(Term name) { return digests().find(name); }

const Digest& digest_named(Term name, const char* complaint) {
  const Digest* digest = find_digest(name);
  expect(digest != nullptr, complaint);
  return *digest;
}

const Cipher& cipher_named(Term name, size_t key_size) {
  const Cipher* cipher = ciphers().find(name);
  expect(cipher != nullptr, "Unknown cipher");
  if (key_size == 24 && cipher->longer[0] != nullptr) return *cipher->longer[0];
  if (key_size == 32 && cipher->longer[1] != nullptr) return *cipher->longer[1];
  return *cipher;
}

}  // namespace clause::crypto
