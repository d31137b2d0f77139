// vm/crypto/arguments.h: reading an operation's arguments, and making its results. A wrong argument throws a Failure.
//
// Threads: the one that owns the heap.
#pragma once

#include <openssl/bn.h>

#include <optional>
#include <string>

#include "vm/crypto/library.h"
#include "vm/data/bitstrings.h"
#include "vm/memory/references.h"

namespace clause::crypto {

// Where OTP raises a bare `badarg`.
inline void expect_plainly(bool holds) {
  if (!holds) fail_with("bare_badarg"_atom, "");
}

// Thrown for iodata that would take long to flatten. The operation is called again with a binary in its place.
struct LongList {
  Term list;
};

// Iodata, in one piece. Valid until the next collection.
class Bytes {
public:
  static constexpr const char* kPlainly = nullptr;

  explicit Bytes(Term iodata, const char* complaint = "Not iodata") : term_(iodata) {
    if (is_binary(iodata)) {
      const BitView view = BitView::of(iodata);
      span_ = {view.data + view.start / 8, view.size / 8};
      if (view.start % 8 == 0) return;
    }
    flatten(complaint);
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;

  Term term() const { return term_; }
  ByteSpan span() const { return span_; }
  size_t size() const { return span_.size(); }

private:
  void flatten(const char* complaint);

  Term term_;
  ByteSpan span_;
  std::unique_ptr<uint8_t[]> long_copy_;
  uint8_t short_copy_[256];
};

// A binary of which only the greatest possible size is known beforehand.
class Output {
public:
  Output(Heap& heap, size_t capacity);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  uint8_t* data() const { return binary_.data; }
  Term finish(size_t size);

private:
  Heap& heap_;
  size_t capacity_;
  NewBitstring binary_;
  uint8_t short_bytes_[160];
};

// A count that libcrypto can take as an int.
inline std::optional<int> to_count(Term term) {
  if (!term.is_small() || term.as_small() < 0 || term.as_small() > INT32_MAX) return std::nullopt;
  return static_cast<int>(term.as_small());
}

// A part of a key is a binary, or an integer that stands for its big-endian bytes.
bool is_key_part(Term term);
std::string key_part_bytes(Term part);
inline ByteSpan span_of(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

using Number = Owned<BIGNUM, BN_clear_free>;
Number to_number(ByteSpan big_endian);
Number to_number(Term part, const char* complaint);
// Big-endian, with leading zeros up to `size`.
Term number_to_binary(Heap& heap, const BIGNUM* number, int size = 0);

// Shared, because the work on it may outlive the caller.
template <class State>
std::shared_ptr<State> share(State& state) {
  state.retain();
  return {&state, [](State* held) { held->release(); }};
}

// A state is a resource, so that neither printing nor serialising it shows its key.
template <class State>
State& state_of(Term term) {
  State* state = resource_of<State>(term);
  expect(state != nullptr, "Bad state");
  return *state;
}

}  // namespace clause::crypto
