// vm/builtins/unicode.cpp: chardata in Latin-1 or UTF-8 to a UTF-8 binary or a list of code points. OTP's own Erlang
// code handles the other encodings.
//
// Everything is first turned into UTF-8. A list is then built from that, from its end, since a list that a collection
// has seen cannot be extended.
// Threads: the one that is running the process.
#include <algorithm>
#include <string>

#include "vm/context/yielding.h"
#include "vm/data/iodata_walker.h"
#include "vm/data/iolists.h"
#include "vm/data/lists.h"
#include "vm/data/scratch.h"
#include "vm/term/shorthands.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// A step is one list cell, or this many bytes of a binary.
constexpr size_t kBytesPerStep = 4;
constexpr size_t kBytesPerStretch = kStretch * kBytesPerStep;

enum class Output : uint8_t { binary, list };

Result refuse(Context& context, Output output, Term input, Term encoding) {
  return output == Output::binary ? badarg_in<"unicode", "characters_to_binary">(context, input, encoding)
                                  : badarg_in<"unicode", "characters_to_list">(context, input, encoding);
}

// The length that a first byte announces, even if no valid sequence starts with it; zero if it announces none.
size_t announced_size(char first) {
  const auto size = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(first)));
  return size >= 2 && size <= kMaxUtf8Bytes ? size : 0;
}

bool is_unfinished_sequence(std::string_view bytes) {
  return bytes.size() < announced_size(bytes.front()) &&
         std::all_of(bytes.begin() + 1, bytes.end(), is_utf8_continuation);
}

// A problem is [], or {error | incomplete, Rest}.
Term with_problem(Heap& heap, Term converted, Term problem) {
  return problem.is_nil() ? converted : heap.tuple(Tuple(problem)[0], converted, Tuple(problem)[1]);
}

// Puts the characters in the first `end` bytes of aligned, valid UTF-8 in front of the tail.
Result list_characters(Context& context, Binary utf8, Natural end, Term tail, Term problem) {
  size_t start = end.value - std::min(end.value, kStretch);
  while (start > 0 && is_utf8_continuation(utf8.text()[start])) --start;
  const Term list = string_from_utf8(context.heap, utf8.text().substr(start, end.value - start), tail);
  charge_steps(context, end.value - start);
  if (start == 0) return with_problem(context.heap, list, problem);
  return continue_with<list_characters, "unicode", "list_continue">(context,
                                                                    {utf8.term(), natural(start), list, problem});
}

Result deliver(Context& context, Output output, Term utf8, Term problem) {
  if (output == Output::binary) return with_problem(context.heap, utf8, problem);
  return list_characters(context, Binary(utf8), Natural(natural(BitView::of(utf8).size / 8)), Term::nil(), problem);
}

// Whether it is a deep list of integers and binaries, whatever their values. OTP looks no further than a big integer.
bool has_chardata_shape(Context& context, Term data) {
  TermStack tails;
  for (size_t steps = 0;; ++steps) {
    if (data.is_cons()) {
      const Term head = data.head();
      data = data.tail();
      if (head.is_big()) return true;
      if (!head.is_small()) tails.push(std::exchange(data, head));
    } else if (!data.is_nil() && !is_binary(data)) {
      return false;
    } else if (!tails.empty()) {
      data = tails.pop();
    } else {
      charge_steps(context, steps);
      return true;
    }
  }
}

// Room for whatever one stretch can produce: each step's bytes may double, and the last piece may be a stretch long.
static_assert(4 * kBytesPerStretch + 2 * HeapBits::kMaxBytes <= kScratchBytes);

bool is_character(Term term, bool latin1) {
  return is_byte(term) || (!latin1 && term.is_small() && is_code_point(term.as_small()));
}

// May write whole words, and does so even if it gives false.
bool copy_if_ascii(HeapBits& binary, uint8_t* target) {
  const auto bits = static_cast<size_t>(binary.size.as_small());
  uint64_t all = 0;
  for (size_t done = 0; done < bits; done += 64) {
    const uint64_t word = load_word(binary.data() + done / 8);
    store_word(target + done / 8, word);
    all |= word << (64 - std::min<size_t>(bits - done, 64));
  }
  return bits % 8 == 0 && (all & 0x8080808080808080) == 0;
}

// Converts one time slice's worth.
class Converter {
public:
  Converter(Context& context, Output output, Term input, Term encoding, Term saved_tails = Term::nil())
      : context_(context),
        heap_(context.heap),
        output_(output),
        input_(input),
        encoding_(encoding),
        latin1_(encoding.same_word("latin1"_atom)),
        rest_(input),
        tails_(saved_tails) {}

  Result run() {
    const Status status = walk();
    charge_steps(context_, steps_);
    if (status == Status::paused) return yield();
    const Term problem = status == Status::done ? ending() : stoppage();
    if (problem.is_none()) return refuse(context_, output_, input_, encoding_);
    if (!earlier_.is_nil()) return deliver(context_, output_, iodata_to_binary(heap_, all_converted()), problem);
    const Term text = output_ == Output::list ? string_from_utf8(heap_, converted()) : make_binary(heap_, converted());
    return with_problem(heap_, text, problem);
  }

private:
  enum class Status : uint8_t { done, paused, stopped };

  // Leaves rest_ at what has not been converted.
  Status walk() {
    for (;; rest_ = Term::nil()) {
      walk_lists();
      if (steps_ >= kStretch) return Status::paused;
      if (rest_.is_nil()) return Status::done;
      const Status status = is_binary(rest_) ? add_binary() : Status::stopped;
      if (status != Status::done) return status;
    }
  }

  void put(std::string_view text) {
    copy_short(end_, reinterpret_cast<const uint8_t*>(text.data()), text.size());
    end_ += text.size();
  }

  std::string_view converted() const {
    return {reinterpret_cast<const char*>(start_), static_cast<size_t>(end_ - start_)};
  }

  // Enters and leaves lists, and takes characters and short ASCII binaries, until it meets anything else.
  void walk_lists() {
    const bool latin1 = latin1_;
    const bool takes_text = unfinished_.empty();
    Term rest = rest_;
    uint8_t* end = end_;
    size_t steps = steps_;
    const auto take_character = [&end, latin1](Term element) __attribute__((always_inline)) {
      if ((element.bits() & ~Term::small(0x7f).bits()) == 0) [[likely]] {
        *end++ = static_cast<uint8_t>(element.as_small());
        return true;
      }
      if (!is_character(element, latin1)) return false;
      end += encode_utf8(static_cast<uint32_t>(element.as_small()), end);
      return true;
    };
    for (; steps < kStretch; ++steps) {
      if (!rest.is_cons()) {
        if (!rest.is_nil() || tails_.empty()) break;
        rest = tails_.pop();
      } else if (const Term head = rest.head(); head.is_integer()) {
        if (!takes_text || !take_character(head)) break;
        rest = walk_list(rest.tail(), steps, kStretch, take_character);
      } else if (head.is_nil()) {
        rest = rest.tail();
      } else if (takes_text && head.is(Kind::heap_bits) && copy_if_ascii(head.as<HeapBits>(), end)) {
        const size_t size = BitView::of(head).size / 8;
        end += size;
        steps += size / kBytesPerStep;
        rest = rest.tail();
      } else {
        tails_.push(rest.tail());
        rest = head;
      }
    }
    rest_ = rest;
    end_ = end;
    steps_ = steps;
  }

  Status add_binary() {
    const size_t size = BitView::of(rest_).size / 8;
    const bool whole = size <= kBytesPerStretch;
    const Binary piece(whole ? rest_ : sub_binary(heap_, rest_, 0, kBytesPerStretch));
    steps_ += piece.size() / kBytesPerStep;
    const size_t taken = latin1_ ? add_latin1(piece.bytes()) : add_utf8(piece.text(), whole);
    if (taken == size) return Status::done;
    rest_ = sub_binary(heap_, rest_, taken, size - taken);
    // The end of a piece may cut a character in two.
    return !whole && taken + kMaxUtf8Bytes > piece.size() ? Status::paused : Status::stopped;
  }

  size_t add_latin1(std::span<const uint8_t> bytes) {
    const size_t plain = ascii_prefix(bytes.data(), bytes.size());
    put({reinterpret_cast<const char*>(bytes.data()), plain});
    for (const uint8_t byte : bytes.subspan(plain)) end_ += encode_utf8(byte, end_);
    return bytes.size();
  }

  // Gives the number of bytes taken.
  size_t add_utf8(std::string_view text, bool ends_binary) {
    size_t taken = 0;
    if (!unfinished_.empty()) {
      taken = std::min(text.size(), announced_size(unfinished_.front()) - unfinished_.size());
      const std::string joined = unfinished_ + std::string(text.substr(0, taken));
      if (is_unfinished_sequence(joined)) {
        unfinished_ = joined;
        return taken;
      }
      if (valid_utf8_prefix(joined) == 0) return 0;
      put(joined);
      unfinished_.clear();
    }
    const size_t valid = valid_utf8_prefix(text.substr(taken));
    put(text.substr(taken, valid));
    taken += valid;
    if (taken == text.size() || !ends_binary || !is_unfinished_sequence(text.substr(taken))) return taken;
    unfinished_ = text.substr(taken);
    return text.size();
  }

  Term ending() {
    return unfinished_.empty() ? Term::nil() : heap_.tuple("incomplete"_atom, make_binary(heap_, unfinished_));
  }

  // The error, whose rest is nested as it was in the input; or none() if that is not chardata at all.
  Term stoppage() {
    Term rest = rest_;
    while (!tails_.empty()) rest = heap_.cons(rest, tails_.pop());
    if (rest_.is_integer() || !has_chardata_shape(context_, rest)) return Term::none();
    return heap_.tuple("error"_atom, unfinished_.empty() ? rest : heap_.list(make_binary(heap_, unfinished_), rest));
  }

  Term all_converted() { return heap_.cons(earlier_, make_binary(heap_, converted())); }

  Result yield() {
    return continue_with<resume, "unicode", "convert_continue">(
        context_, {Term::boolean(output_ == Output::list), input_, encoding_, rest_, tails_.save(heap_),
                   make_binary(heap_, unfinished_), all_converted()});
  }

  static Result resume(Context& context, Boolean to_list, Term input, Term encoding, Term rest, Term tails,
                       Binary unfinished, Term earlier) {
    Converter converter(context, to_list.value ? Output::list : Output::binary, input, encoding, tails);
    converter.rest_ = rest;
    converter.unfinished_ = unfinished.text();
    converter.earlier_ = earlier;
    return converter.run();
  }

  Context& context_;
  Heap& heap_;
  Output output_;
  Term input_;
  Term encoding_;
  bool latin1_;
  Term rest_;
  TermStack tails_;
  size_t steps_ = 0;
  Term earlier_ = Term::nil();  // what earlier time slices converted, as iodata
  uint8_t* start_ = scratch_bytes();
  uint8_t* end_ = start_;
  std::string unfinished_;  // the start of a character, with which the last binary ended
};

// An aligned binary that turns out to be UTF-8 already needs no copy.
template <Output Wanted>
Result check_binary(Context& context, Binary binary, Term encoding, Natural checked) {
  const auto piece = binary.bytes().subspan(checked.value, std::min(binary.size() - checked.value, kBytesPerStretch));
  const size_t valid = encoding.same_word("latin1"_atom) ? ascii_prefix(piece.data(), piece.size())
                                                         : valid_utf8_prefix(piece.data(), piece.size());
  charge_steps(context, valid / kBytesPerStep);
  if (checked.value + valid == binary.size()) return deliver(context, Wanted, binary.term(), Term::nil());
  if (valid + kMaxUtf8Bytes <= kBytesPerStretch) return Converter(context, Wanted, binary.term(), encoding).run();
  return continue_with<check_binary<Wanted>, "unicode", "check_continue">(
      context, {binary.term(), encoding, natural(checked.value + valid)});
}

// Whether it is a flat list of characters, and short enough to check at once.
bool is_plain_string(Context& context, Term list, bool latin1) {
  size_t steps = 0;
  list = walk_list(list, steps, kStretch, [latin1](Term element) { return is_character(element, latin1); });
  charge_steps(context, steps);
  return list.is_nil();
}

template <Output Wanted>
Result convert(Context& context, Term data, Term encoding) {
  if (data.is_bitstring()) data = stable_bitstring(context.heap, data);
  if (!encoding.same_word("unicode"_atom) && !encoding.same_word("utf8"_atom) && !encoding.same_word("latin1"_atom)) {
    const Term name = Wanted == Output::binary ? "characters_to_binary_int"_atom : "characters_to_list_int"_atom;
    return context.tail_call("unicode"_atom, name, {data, encoding});
  }
  if (Wanted == Output::list && is_plain_string(context, data, encoding.same_word("latin1"_atom))) return data;
  // Only here does OTP leave the list out of an error's rest.
  if (Wanted == Output::binary && data.is_cons() && data.tail().is_nil() && is_binary(data.head())) data = data.head();
  if (is_binary(data) && BitView::of(data).start % 8 == 0) {
    return check_binary<Wanted>(context, Binary(data), encoding, Natural(natural(0)));
  }
  return Converter(context, Wanted, data, encoding).run();
}

Result bin_is_7bit(Context& context, Term term) {
  if (!is_binary(term)) return Term::boolean(false);
  const size_t size = BitView::of(term).size / 8;
  const Binary piece(size <= kBytesPerStretch ? term : sub_binary(context.heap, term, 0, kBytesPerStretch));
  const size_t plain = ascii_prefix(piece.data(), piece.size());
  charge_steps(context, plain / kBytesPerStep);
  if (plain < piece.size() || plain == size) return Term::boolean(plain == size);
  return continue_with<bin_is_7bit, "unicode", "bin_is_7bit">(context,
                                                              {sub_binary(context.heap, term, plain, size - plain)});
}

constexpr Builtin kBuiltins[] = {
    builtin<convert<Output::binary>>("unicode", "characters_to_binary"),
    builtin<convert<Output::list>>("unicode", "characters_to_list"),
    builtin<bin_is_7bit>("unicode", "bin_is_7bit"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
