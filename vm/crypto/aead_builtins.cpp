// vm/crypto/aead_builtins.cpp: authenticated ciphers, which seal a text with a tag.
//
// Threads: any. A state is used under its lock.
#include <algorithm>
#include <mutex>

#include "vm/crypto/cipher_context.h"

namespace clause::crypto {
namespace {

constexpr size_t kLongestTag = 16;

bool is_ccm(const Cipher& cipher) { return cipher.mode() == EVP_CIPH_CCM_MODE; }

// What is known of a message, but for its text.
struct Envelope {
  const Cipher& cipher;
  const uint8_t* key;  // null for that of the last message
  ByteSpan iv;
  ByteSpan extra;
};

// Takes one message after another.
class Sealer {
public:
  // The output has the size of the text.
  void seal(const Envelope& envelope, ByteSpan text, uint8_t* output, std::span<uint8_t> tag) {
    start(envelope, true, text.size(), {nullptr, tag.size()});
    require(transform(output, text) && context_.control(EVP_CTRL_AEAD_GET_TAG, tag.size(), tag.data()));
  }

  // Gives `error` for a forgery.
  Term open(Heap& heap, const Envelope& envelope, ByteSpan sealed, ByteSpan tag) {
    if (tag.empty() || tag.size() > kLongestTag) return "error"_atom;
    start(envelope, false, sealed.size(), {tag.data(), tag.size()});
    const NewBitstring text = allocate_binary(heap, sealed.size());
    return transform(text.data, sealed) ? text.term : "error"_atom;
  }

private:
  struct Tag {
    const uint8_t* bytes;  // null when sealing
    size_t size;
  };

  void start(const Envelope& envelope, bool seals, size_t text_size, Tag tag) {
    if (context_.choose(envelope.cipher)) iv_size_ = 0;
    const size_t iv_size = envelope.iv.size();
    if (iv_size != iv_size_ || iv_size == 0) {
      iv_size_ = 0;
      expect(iv_size > 0 && iv_size <= INT32_MAX && context_.control(EVP_CTRL_AEAD_SET_IVLEN, iv_size), "Bad iv size");
      iv_size_ = iv_size;
    }
    if (is_ccm(envelope.cipher)) return start_ccm(envelope, seals, text_size, tag);
    context_.start(envelope.key, envelope.iv.data(), seals);
    if (!seals) require(context_.control(EVP_CTRL_AEAD_SET_TAG, tag.size, tag.bytes));
    if (!envelope.extra.empty()) for_each_piece(envelope.extra, [&](ByteSpan piece) { announce(piece); });
  }

  // CCM must know the size of the tag before the key, and that of the text before anything else.
  void start_ccm(const Envelope& envelope, bool seals, size_t text_size, Tag tag) {
    expect(std::max(text_size, envelope.extra.size()) <= INT32_MAX, "Input is too long");
    context_.start(nullptr, nullptr, seals);
    expect(context_.control(EVP_CTRL_AEAD_SET_TAG, tag.size, tag.bytes), "Bad tag length");
    context_.start(envelope.key, envelope.iv.data(), seals);
    int unused = 0;
    require(EVP_CipherUpdate(context_.get(), nullptr, &unused, nullptr, static_cast<int>(text_size)) == 1);
    if (!envelope.extra.empty()) announce(envelope.extra);
  }

  void announce(ByteSpan extra) {
    int unused = 0;
    require(EVP_CipherUpdate(context_.get(), nullptr, &unused, extra.data(), static_cast<int>(extra.size())) == 1);
  }

  // Gives false if the tag is wrong. CCM takes the whole text at once, and checks the tag as it does so.
  bool transform(uint8_t* output, ByteSpan input) {
    int unused = 0;
    if (is_ccm(context_.cipher())) {
      return passed(EVP_CipherUpdate(context_.get(), output, &unused, input.data(), static_cast<int>(input.size())));
    }
    context_.transform(output, input);
    uint8_t nothing[EVP_MAX_BLOCK_LENGTH];
    return passed(EVP_CipherFinal_ex(context_.get(), nothing, &unused));
  }

  CipherContext context_;
  size_t iv_size_ = 0;
};

Sealer& scratch_sealer() {
  thread_local Sealer sealer;
  return sealer;
}

const Cipher& authenticated_cipher(Term name, size_t key_size) {
  const Cipher& cipher = cipher_named(name, key_size);
  expect(cipher.is_authenticated(), "Not an AEAD cipher");
  cipher.expect_key_size(key_size);
  return cipher;
}

size_t read_tag_size(Term size) {
  const auto bytes = static_cast<size_t>(to_count(size).value_or(0));
  expect(bytes > 0 && bytes <= kLongestTag, "Bad tag length");
  return bytes;
}

size_t default_tag_size(const Cipher& cipher) {
  constexpr size_t kAesCcmTag = 12;
  return is_ccm(cipher) && std::string_view(cipher.name).starts_with("aes") ? kAesCcmTag : kLongestTag;
}

// The size of the tag is in a list, which is empty for the cipher's usual one.
Result seal(Context& context, Term name, Term key_data, Term iv_data, Term iodata, Term extra_data, Term tag_sizes) {
  const Bytes key(key_data);
  const Bytes iv(iv_data);
  const Bytes text(iodata);
  const Bytes extra(extra_data);
  const Cipher& cipher = authenticated_cipher(name, key.size());
  const size_t tag_size = tag_sizes.is_cons() ? read_tag_size(tag_sizes.head()) : default_tag_size(cipher);
  const auto run = [&cipher, tag_size](Heap& heap, ByteSpan secret, ByteSpan nonce, ByteSpan input, ByteSpan header) {
    const NewBitstring sealed = allocate_binary(heap, input.size());
    const NewBitstring tag = allocate_binary(heap, tag_size);
    scratch_sealer().seal({cipher, secret.data(), nonce, header}, input, sealed.data, {tag.data, tag_size});
    return heap.tuple(sealed.term, tag.term);
  };
  return compute(context, cost_of(text.size() + extra.size(), cipher.cost_per_kilobyte), run, key, iv, text, extra);
}

Result unseal(Context& context, Term name, Term key_data, Term iv_data, Term iodata, Term extra_data, Term tag_data) {
  const Bytes key(key_data);
  const Bytes iv(iv_data);
  const Bytes text(iodata);
  const Bytes extra(extra_data);
  const Bytes tag(tag_data);
  const Cipher& cipher = authenticated_cipher(name, key.size());
  const auto run = [&cipher](Heap& heap, ByteSpan secret, ByteSpan nonce, ByteSpan input, ByteSpan header,
                             ByteSpan tag_bytes) {
    return scratch_sealer().open(heap, {cipher, secret.data(), nonce, header}, input, tag_bytes);
  };
  const Nanoseconds cost = cost_of(text.size() + extra.size(), cipher.cost_per_kilobyte);
  return compute(context, cost, run, key, iv, text, extra, tag);
}

// For many messages under one key. The tag follows the sealed text.
class AeadState final : public Resource {
public:
  AeadState(const Cipher& cipher, ByteSpan key, size_t tag_size, bool seals)
      : cipher_(cipher), tag_size_(tag_size), seals_(seals) {
    std::ranges::copy(key, key_);
  }
  ~AeadState() override { OPENSSL_cleanse(key_, sizeof key_); }

  const Cipher& cipher() const { return cipher_; }

  Term run(Heap& heap, ByteSpan iv, ByteSpan input, ByteSpan extra) {
    const std::lock_guard lock(mutex_);
    // The context keeps the expanded key, which only CCM ties to the size of the IV.
    const Envelope envelope{cipher_, std::exchange(has_key_, false) ? nullptr : key_, iv, extra};
    const Term output = seals_ ? seal(heap, envelope, input) : open(heap, envelope, input);
    has_key_ = !is_ccm(cipher_);
    return output;
  }

private:
  Term seal(Heap& heap, const Envelope& envelope, ByteSpan text) {
    const NewBitstring sealed = allocate_binary(heap, text.size() + tag_size_);
    sealer_.seal(envelope, text, sealed.data, {sealed.data + text.size(), tag_size_});
    return sealed.term;
  }

  Term open(Heap& heap, const Envelope& envelope, ByteSpan sealed) {
    require(sealed.size() >= tag_size_, "The input is shorter than a tag");
    return sealer_.open(heap, envelope, sealed.first(sealed.size() - tag_size_), sealed.last(tag_size_));
  }

  const Cipher& cipher_;
  const size_t tag_size_;
  const bool seals_;
  std::mutex mutex_;
  Sealer sealer_;
  bool has_key_ = false;
  uint8_t key_[EVP_MAX_KEY_LENGTH];
};

Result aead_start(Context& context, Term name, Term key_data, Term tag_size, Term seals) {
  const Bytes key(key_data, Bytes::kPlainly);
  expect(seals.is_boolean(), "Not a boolean");
  const Cipher& cipher = authenticated_cipher(name, key.size());
  const size_t size = read_tag_size(tag_size);
  return make_resource(context.heap, new AeadState(cipher, key.span(), size, seals.is_true()));
}

Result aead_run(Context& context, Term term, Term iv_data, Term iodata, Term extra_data) {
  auto& state = state_of<AeadState>(term);
  const Bytes iv(iv_data);
  const Bytes text(iodata);
  const Bytes extra(extra_data);
  const auto run = [](Heap& heap, AeadState& held, auto... bytes) { return held.run(heap, bytes...); };
  const Nanoseconds cost = cost_of(text.size() + extra.size(), state.cipher().cost_per_kilobyte);
  return compute_with(context, cost, state, run, iv, text, extra);
}

constexpr Builtin kBuiltins[] = {
    operation<seal, "seal">(),
    operation<unseal, "unseal">(),
    operation<aead_start, "aead_start">(),
    operation<aead_run, "aead_run">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
