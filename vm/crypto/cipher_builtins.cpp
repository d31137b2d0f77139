// vm/crypto/cipher_builtins.cpp: block and stream ciphers, and their padding.
//
// Threads: any. A state changes under its lock.
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "vm/crypto/cipher_context.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/term/shorthands.h"

namespace clause::crypto {
namespace {

struct CipherOptions {
  bool encrypts = true;
  Term padding = "undefined"_atom;
};

bool is_padding(Term name) {
  return std::ranges::any_of(std::array{"undefined"_atom, "none"_atom, "zero"_atom, "random"_atom, "pkcs_padding"_atom},
                             [&](Term known) { return name.same_word(known); });
}

CipherOptions read_options(Term list) {
  if (list.is_boolean()) return {.encrypts = list.is_true()};
  expect(ListElements::accepts(list), "Options are not a boolean or a proper list");
  CipherOptions options;
  bool has_direction = false;
  bool has_padding = false;
  for (const Term option : ListElements(list)) {
    if (is_tagged_pair(option, "encrypt"_atom) && Tuple(option)[1].is_boolean()) {
      expect(!std::exchange(has_direction, true), "An option is given twice");
      options.encrypts = Tuple(option)[1].is_true();
    } else {
      expect(is_tagged_pair(option, "padding"_atom) && is_padding(Tuple(option)[1]), "Bad option");
      expect(!std::exchange(has_padding, true), "An option is given twice");
      options.padding = Tuple(option)[1];
    }
  }
  return options;
}

const Cipher& plain_cipher(Term name, size_t key_size) {
  const Cipher& cipher = cipher_named(name, key_size);
  expect(!cipher.is_authenticated(), "Missing arguments for this cipher");
  cipher.expect_key_size(key_size);
  return cipher;
}

// A cipher that takes no IV ignores it.
void expect_iv_size(const Cipher& cipher, size_t size) {
  expect(cipher.iv_size == 0 || size == cipher.iv_size, "Bad iv size");
}

// One text on its way through a cipher.
class Stream {
public:
  void start(const Cipher& cipher, ByteSpan key, ByteSpan iv, CipherOptions options) {
    const bool is_new = context_.choose(cipher);
    if (is_new || !options.padding.same_word(options_.padding)) {
      EVP_CIPHER_CTX_set_padding(context_.get(), options.padding.same_word("pkcs_padding"_atom) ? 1 : 0);
    }
    options_ = options;
    size_ = 0;
    padding_size_ = -1;
    if (cipher.has_variable_key()) {
      require(EVP_CIPHER_CTX_set_key_length(context_.get(), static_cast<int>(key.size())) == 1, "Bad key size");
      if (std::string_view(cipher.name) == "rc2_cbc") {
        require(context_.control(EVP_CTRL_SET_RC2_KEY_BITS, key.size() * 8));
      }
    }
    context_.start(key.data(), cipher.iv_size == 0 || iv.empty() ? nullptr : iv.data(), options.encrypts);
  }

  // The same stream under another IV. This one does not change.
  Stream with_iv(ByteSpan iv) const {
    Stream other;
    other.context_.copy(context_);
    other.context_.start(nullptr, cipher().iv_size == 0 ? nullptr : iv.data(), options_.encrypts);
    return other;
  }

  // The most that add() and finish() write for this input.
  size_t room_for(size_t input_size) const { return input_size + (cipher().block_size > 1 ? cipher().block_size : 0); }

  size_t add(uint8_t* output, ByteSpan input) {
    size_ += input.size();
    return context_.transform(output, input);
  }

  size_t finish(uint8_t* output) {
    const size_t block = cipher().block_size;
    const size_t partial = size_ % block;
    // With no padding option, an unfilled last block is dropped.
    if (is_padded_by("undefined"_atom)) {
      padding_size_ = static_cast<int64_t>(partial);
      return 0;
    }
    if (options_.encrypts && (is_padded_by("random"_atom) || is_padded_by("zero"_atom))) {
      const size_t missing = (block - partial) % block;
      uint8_t filler[EVP_MAX_BLOCK_LENGTH] = {};
      if (is_padded_by("random"_atom)) require(RAND_bytes(filler, static_cast<int>(missing)) == 1);
      padding_size_ = static_cast<int64_t>(missing);
      return context_.transform(output, {filler, missing});
    }
    int written = 0;
    require(EVP_CipherFinal_ex(context_.get(), output, &written) == 1, "Can't finalize");
    const auto size = static_cast<size_t>(written);
    const bool has_padding = block > 1 && is_padded_by("pkcs_padding"_atom);
    padding_size_ = has_padding ? static_cast<int64_t>(block - (options_.encrypts ? partial : size)) : 0;
    return size;
  }

  Term progress(Heap& heap) const {
    return make_map(heap, "size"_atom, natural(size_), "padding_size"_atom, Term::small(padding_size_),
                    "padding_type"_atom, options_.padding, "encrypt"_atom, Term::boolean(options_.encrypts));
  }

  const Cipher& cipher() const { return context_.cipher(); }

private:
  bool is_padded_by(Term padding) const { return options_.padding.same_word(padding); }

  CipherContext context_;
  CipherOptions options_;
  size_t size_ = 0;            // of the input so far
  int64_t padding_size_ = -1;  // until it is finished
};

struct CipherState final : Resource {
  std::mutex mutex;
  Stream stream;
  bool awaits_iv = false;  // then each part of the text comes with its own
};

Result cipher_whole(Context& context, Term name, Term key_data, Term iv_data, Term iodata, Term option_list) {
  const Bytes key(key_data);
  const CipherOptions options = read_options(option_list);
  const Cipher& cipher = plain_cipher(name, key.size());
  const Bytes iv(iv_data);
  expect_iv_size(cipher, iv.size());
  const Bytes text(iodata);
  const auto run = [&cipher, options](Heap& heap, ByteSpan key_bytes, ByteSpan iv_bytes, ByteSpan input) {
    thread_local Stream stream;
    stream.start(cipher, key_bytes, iv_bytes, options);
    Output output(heap, stream.room_for(input.size()));
    const size_t size = stream.add(output.data(), input);
    return output.finish(size + stream.finish(output.data() + size));
  };
  return compute(context, cost_of(text.size(), cipher.cost_per_kilobyte), run, key, iv, text);
}

// The IV is `undefined` if it comes with the text.
Result cipher_start(Context& context, Term name, Term key_data, Term iv_data, Term option_list) {
  const Bytes key(key_data);
  const CipherOptions options = read_options(option_list);
  const Cipher& cipher = plain_cipher(name, key.size());
  const bool awaits_iv = iv_data.same_word("undefined"_atom);
  const Bytes iv(awaits_iv ? Term::nil() : iv_data);
  if (!awaits_iv) expect_iv_size(cipher, iv.size());

  auto* state = new CipherState();
  const Term term = make_resource(context.heap, state);
  state->stream.start(cipher, key.span(), iv.span(), options);
  state->awaits_iv = awaits_iv;
  return term;
}

Term add_to(Heap& heap, Stream& stream, ByteSpan input) {
  Output output(heap, stream.room_for(input.size()));
  return output.finish(stream.add(output.data(), input));
}

// The IV is `undefined` to go on from the last part.
Result cipher_add(Context& context, Term term, Term iodata, Term iv_data) {
  auto& state = state_of<CipherState>(term);
  const Cipher& cipher = state.stream.cipher();
  const Bytes text(iodata);
  const bool has_iv = !iv_data.same_word("undefined"_atom);
  const Bytes iv(has_iv ? iv_data : Term::nil());
  if (has_iv || state.awaits_iv) expect_iv_size(cipher, iv.size());
  const auto run = [has_iv](Heap& heap, CipherState& held, ByteSpan iv_bytes, ByteSpan input) {
    const std::lock_guard lock(held.mutex);
    if (!has_iv) return add_to(heap, held.stream, input);
    Stream part = held.stream.with_iv(iv_bytes);
    return add_to(heap, part, input);
  };
  return compute_with(context, cost_of(text.size(), cipher.cost_per_kilobyte), state, run, iv, text);
}

Result cipher_finish(Context& context, Term term) {
  auto& state = state_of<CipherState>(term);
  const std::lock_guard lock(state.mutex);
  uint8_t last[2 * EVP_MAX_BLOCK_LENGTH];
  return make_binary(context.heap, ByteSpan(last, state.stream.finish(last)));
}

Result cipher_progress(Context& context, Term term) {
  auto& state = state_of<CipherState>(term);
  const std::lock_guard lock(state.mutex);
  return state.stream.progress(context.heap);
}

constexpr Builtin kBuiltins[] = {
    operation<cipher_whole, "cipher_whole">(),       operation<cipher_start, "cipher_start">(),
    operation<cipher_add, "cipher_add">(),           operation<cipher_finish, "cipher_finish">(),
    operation<cipher_progress, "cipher_progress">(),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
