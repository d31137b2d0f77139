// vm/crypto/cipher_builtins.cpp: symmetric and authenticated ciphers, under stdlib/crypto.
//
// Threads: any scheduler. A cipher's state changes under its lock.
#include <openssl/objects.h>
#include <openssl/rand.h>

#include <algorithm>
#include <mutex>

#include "vm/crypto/library.h"
#include "vm/data/bitstrings.h"
#include "vm/data/maps.h"

namespace clause::crypto {
namespace {

using CipherContext = Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>;

constexpr size_t kMaxInput = INT32_MAX - EVP_MAX_BLOCK_LENGTH;
constexpr size_t kMaxTag = 16;

struct CipherState final : Resource {
  std::mutex mutex;
  CipherContext context{EVP_CIPHER_CTX_new()};
  Term padding = Term::nil();  // an atom, as in the option
  int64_t size = 0;            // of the input so far
  int64_t padding_size = -1;   // until it is finished
};

Term mode_name(int mode) {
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

bool is_authenticated(const EVP_CIPHER* cipher) {
  return (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
}

bool has_size(const Binary& bytes, int size) { return bytes.size() == static_cast<size_t>(size); }

Result cipher_info(Context& context, Atom name) {
  const EVP_CIPHER* cipher = find_cipher(name);
  if (cipher == nullptr) return refusal();
  const int type = EVP_CIPHER_get_type(cipher);
  const Term pairs[] = {
      "type"_atom,       type == NID_undef ? "undefined"_atom : Term::small(type),
      "mode"_atom,       mode_name(EVP_CIPHER_get_mode(cipher)),
      "prop_aead"_atom,  Term::boolean(is_authenticated(cipher)),
      "key_length"_atom, Term::small(EVP_CIPHER_get_key_length(cipher)),
      "iv_length"_atom,  Term::small(EVP_CIPHER_get_iv_length(cipher)),
      "block_size"_atom, Term::small(EVP_CIPHER_get_block_size(cipher)),
  };
  return map_from_pairs(context.heap, pairs);
}

// Gives a state, or an atom that says what is wrong. A cipher that takes no IV ignores it.
Result cipher_start(Context& context, Atom name, Binary key, Binary iv, Boolean encrypt, Atom padding) {
  const EVP_CIPHER* cipher = find_cipher(name);
  if (cipher == nullptr) return "unknown_cipher"_atom;
  if (is_authenticated(cipher)) return "needs_tag"_atom;
  if (!has_size(key, EVP_CIPHER_get_key_length(cipher))) return "bad_key_size"_atom;
  const int iv_size = EVP_CIPHER_get_iv_length(cipher);
  if (iv_size != 0 && !has_size(iv, iv_size)) return "bad_iv_size"_atom;

  auto* state = new CipherState();
  const Term term = make_resource(context.heap, state);
  state->padding = padding;
  EVP_CIPHER_CTX* engine = state->context.get();
  if (EVP_CipherInit_ex2(engine, cipher, key.data(), iv_size != 0 ? iv.data() : nullptr, encrypt.value, nullptr) != 1) {
    return refusal();
  }
  EVP_CIPHER_CTX_set_padding(engine, padding.same_word("pkcs_padding"_atom));
  return term;
}

// Gives none() on failure.
Term transform(Heap& heap, EVP_CIPHER_CTX* engine, std::span<const uint8_t> input) {
  const auto block = static_cast<size_t>(EVP_CIPHER_CTX_get_block_size(engine));
  const NewBitstring output = allocate_binary(heap, input.size() + (block > 1 ? block : 0));
  int size = 0;
  if (EVP_CipherUpdate(engine, output.data, &size, input.data(), static_cast<int>(input.size())) != 1) {
    return Term::none();
  }
  return sub_binary(heap, output.term, 0, static_cast<size_t>(size));
}

Result cipher_add(Context& context, StateOf<CipherState> cipher, Binary input) {
  if (input.size() > kMaxInput) return system_limit();
  charge_for(context, input.size());
  const std::lock_guard lock(cipher.state.mutex);
  cipher.state.size += static_cast<int64_t>(input.size());
  const Term output = transform(context.heap, cipher.state.context.get(), input.bytes());
  return output.is_none() ? refusal() : output;
}

Result cipher_finish(Context& context, StateOf<CipherState> cipher) {
  CipherState& state = cipher.state;
  const std::lock_guard lock(state.mutex);
  EVP_CIPHER_CTX* engine = state.context.get();
  const int block = EVP_CIPHER_CTX_get_block_size(engine);
  const auto partial = static_cast<int>(state.size % block);
  uint8_t last[2 * EVP_MAX_BLOCK_LENGTH] = {};
  int size = 0;

  // With no padding option, an unfilled last block is dropped.
  if (state.padding.same_word("undefined"_atom)) {
    state.padding_size = partial;
    return make_binary(context.heap, std::string_view());
  }
  const bool is_random = state.padding.same_word("random"_atom);
  if (EVP_CIPHER_CTX_is_encrypting(engine) == 1 && (is_random || state.padding.same_word("zero"_atom))) {
    const int missing = (block - partial) % block;
    uint8_t filler[EVP_MAX_BLOCK_LENGTH] = {};
    if (is_random && RAND_bytes(filler, missing) != 1) return refusal();
    if (EVP_CipherUpdate(engine, last, &size, filler, missing) != 1) return refusal();
    state.padding_size = missing;
  } else {
    if (EVP_CipherFinal_ex(engine, last, &size) != 1) return refusal();
    const bool is_padded = block > 1 && state.padding.same_word("pkcs_padding"_atom);
    state.padding_size = is_padded ? block - (EVP_CIPHER_CTX_is_encrypting(engine) == 1 ? partial : size) : 0;
  }
  return make_binary(context.heap, std::span<const uint8_t>(last, static_cast<size_t>(size)));
}

Result cipher_progress(Context& context, StateOf<CipherState> cipher) {
  CipherState& state = cipher.state;
  const std::lock_guard lock(state.mutex);
  return make_map(context.heap, "size"_atom, Term::small(state.size), "padding_size"_atom,
                  Term::small(state.padding_size), "padding_type"_atom, state.padding, "encrypt"_atom,
                  Term::boolean(EVP_CIPHER_CTX_is_encrypting(state.context.get()) == 1));
}

// One message through an authenticated cipher. The tag is read when opening, and written when sealing.
class AuthenticatedMessage {
public:
  AuthenticatedMessage(bool sealing, size_t tag_size) : sealing_(sealing), tag_size_(tag_size) {}

  std::span<uint8_t> tag() { return {tag_, tag_size_}; }

  // Gives the other text, or an atom that says what is wrong.
  Term run(Context& context, Term name, const Binary& key, const Binary& iv, const Binary& text, const Binary& extra) {
    const EVP_CIPHER* cipher = find_cipher(name);
    if (cipher == nullptr) return "unknown_cipher"_atom;
    if (!is_authenticated(cipher)) return "has_no_tag"_atom;
    if (!has_size(key, EVP_CIPHER_get_key_length(cipher))) return "bad_key_size"_atom;
    if (std::max({iv.size(), text.size(), extra.size()}) > kMaxInput) return "too_large"_atom;
    charge_for(context, text.size() + extra.size());

    if (EVP_CipherInit_ex2(engine_.get(), cipher, nullptr, nullptr, sealing_, nullptr) != 1) return refusal();
    if (iv.size() == 0 || !control(EVP_CTRL_AEAD_SET_IVLEN, iv.size(), nullptr)) return "bad_iv_size"_atom;
    // CCM must know the sizes of the tag and the text first, and checks the tag while it reads the text.
    const bool is_ccm = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_CCM_MODE;
    if ((is_ccm || !sealing_) && !control(EVP_CTRL_AEAD_SET_TAG, tag_size_, sealing_ ? nullptr : tag_))
      return refusal();
    if (EVP_CipherInit_ex2(engine_.get(), nullptr, key.data(), iv.data(), sealing_, nullptr) != 1) return refusal();
    if (is_ccm && !announce(nullptr, text.size())) return refusal();
    if (extra.size() > 0 && !announce(extra.data(), extra.size())) return refusal();

    const Term output = transform(context.heap, engine_.get(), text.bytes());
    uint8_t unused[EVP_MAX_BLOCK_LENGTH];
    int size = 0;
    if (output.is_none() || (!is_ccm && EVP_CipherFinal_ex(engine_.get(), unused, &size) != 1)) return refusal();
    return !sealing_ || control(EVP_CTRL_AEAD_GET_TAG, tag_size_, tag_) ? output : refusal();
  }

private:
  bool control(int request, size_t size, uint8_t* bytes) {
    return EVP_CIPHER_CTX_ctrl(engine_.get(), request, static_cast<int>(size), bytes) == 1;
  }

  bool announce(const uint8_t* bytes, size_t size) {
    int unused = 0;
    return EVP_CipherUpdate(engine_.get(), nullptr, &unused, bytes, static_cast<int>(size)) == 1;
  }

  CipherContext engine_{EVP_CIPHER_CTX_new()};
  bool sealing_;
  size_t tag_size_;
  uint8_t tag_[kMaxTag] = {};
};

Result seal(Context& context, Atom name, Binary key, Binary iv, Binary text, Binary extra, Natural tag_size) {
  if (tag_size.value == 0 || tag_size.value > kMaxTag) return "bad_tag_size"_atom;
  AuthenticatedMessage message(true, tag_size.value);
  const Term sealed = message.run(context, name, key, iv, text, extra);
  return sealed.is_atom() ? sealed : context.heap.tuple(sealed, make_binary(context.heap, message.tag()));
}

Result unseal(Context& context, Atom name, Binary key, Binary iv, Binary sealed, Binary extra, Binary tag) {
  if (tag.size() == 0 || tag.size() > kMaxTag) return refusal();
  AuthenticatedMessage message(false, tag.size());
  std::ranges::copy(tag.bytes(), message.tag().begin());
  return message.run(context, name, key, iv, sealed, extra);
}

constexpr Builtin kBuiltins[] = {
    builtin<cipher_info>("clause_crypto", "cipher_info"),
    builtin<cipher_start>("clause_crypto", "cipher_start"),
    builtin<cipher_add>("clause_crypto", "cipher_add"),
    builtin<cipher_finish>("clause_crypto", "cipher_finish"),
    builtin<cipher_progress>("clause_crypto", "cipher_progress"),
    builtin<seal>("clause_crypto", "seal"),
    builtin<unseal>("clause_crypto", "unseal"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
