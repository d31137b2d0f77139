// vm/fast_paths/strings.cpp: the functions of `string` on simple text (text_readers.h), and its normalisation.
//
// None reads much further than OTP's function would, so a loop that takes a long text apart stays linear.
// Threads: the one that is running the process.
#include <array>
#include <bitset>
#include <optional>

#include "vm/context/fast_path.h"
#include "vm/data/list_walk.h"
#include "vm/fast_paths/text_readers.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

// Calls `work` with a reader of the text, and charges for as far as that has then come.
template <class Work>
[[gnu::always_inline]] inline Result with_reader(Context& context, Term text, Work work) {
  const auto run = [&](auto reader) {
    const Result result = work(reader);
    charge_steps(context, reader.offset());
    return result;
  };
  if (ListTextReader::accepts(text)) return run(ListTextReader(text));
  return BinaryTextReader::accepts(text) ? run(BinaryTextReader(text)) : decline();
}

// OTP looks this far past a cut, to see that it splits no grapheme cluster.
template <class Reader>
bool may_cut_at(Reader reader) {
  return reader.next() != kNotSimple && reader.next() != kNotSimple;
}

// Gives how many characters there were, or nothing if the text there is not simple.
template <class Reader>
[[gnu::always_inline]] inline std::optional<size_t> skip(Reader& reader, size_t most) {
  size_t count = 0;
  while (count < most && reader.next() >= 0) ++count;
  return may_cut_at(reader) ? std::optional(count) : std::nullopt;
}

// Stops before the first character that fails the test. Gives false if that is not simple.
template <class Reader, class Test>
[[gnu::always_inline]] inline bool skip_while(Reader& reader, Test test) {
  for (Reader ahead = reader;; reader = ahead) {
    const int32_t character = ahead.next();
    if (character < 0 || !test(character)) return character != kNotSimple;
  }
}

Result length(Context& context, Term text) {
  return with_reader(context, text, [](auto& reader) {
    const std::optional<size_t> count = skip(reader, SIZE_MAX);
    return count ? natural(*count) : decline();
  });
}

Result slice_from(Context& context, Term text, Natural start) {
  return with_reader(context, text,
                     [&](auto& reader) { return skip(reader, start.value) ? reader.rest(context.heap) : decline(); });
}

Result slice(Context& context, Term text, Natural start, Natural count) {
  return with_reader(context, text, [&](auto& reader) {
    if (!skip(reader, start.value)) return decline();
    const auto first = reader;
    return skip(reader, count.value) ? first.until(context.heap, reader) : decline();
  });
}

// A few characters.
class Characters {
public:
  bool add(int32_t character) {
    if (size_ == items_.size()) return false;
    items_[size_++] = character;
    return true;
  }
  std::span<const int32_t> all() const { return {items_.data(), size_}; }

private:
  std::array<int32_t, 32> items_;
  size_t size_ = 0;
};

class Separators {
public:
  // Gives false unless the term is a short list of characters, among which may be "\r\n": simple text never has that.
  bool read(Term list) {
    constexpr size_t kMost = 64;
    size_t count = 0;
    const Term rest = walk_list(list, count, kMost, [this](Term element) __attribute__((always_inline)) {
      if (!is_byte(element)) return add_other(element);
      bytes_[static_cast<size_t>(element.as_small())] = true;
      return true;
    });
    return rest.is_nil() && count > 0;
  }

  [[gnu::always_inline]] bool contain(int32_t character) const {
    if (character <= UINT8_MAX) return bytes_[static_cast<size_t>(character)];
    return std::ranges::find(others_.all(), character) != others_.all().end();
  }

private:
  bool add_other(Term element) {
    if (element.is_cons()) return string_to_bytes(element) == "\r\n";
    return element.is_small() && is_code_point(element.as_small()) &&
           others_.add(static_cast<int32_t>(element.as_small()));
  }

  std::bitset<UINT8_MAX + 1> bytes_;
  Characters others_;
};

Result trim(Context& context, Term text, Term side, Term separator_list) {
  const bool trims_front = side.same_word("leading"_atom) || side.same_word("both"_atom);
  const bool trims_back = side.same_word("trailing"_atom) || side.same_word("both"_atom);
  Separators separators;
  if (!(trims_front || trims_back) || !separators.read(separator_list)) return decline();
  return with_reader(context, text, [&](auto& reader) -> Result {
    if (trims_front) skip_while(reader, [&](int32_t character) { return separators.contain(character); });
    if (!trims_back) return may_cut_at(reader) ? reader.rest(context.heap) : decline();
    const auto first = reader;
    auto end = reader;
    for (int32_t character = reader.next(); character != kEndOfText; character = reader.next()) {
      if (character == kNotSimple) return decline();
      if (!separators.contain(character)) end = reader;
    }
    return first.until(context.heap, end);
  });
}

Result lexemes(Context& context, Term text, Term separator_list) {
  Separators separators;
  if (!separators.read(separator_list)) return decline();
  return with_reader(context, text, [&](auto& reader) -> Result {
    for (ListBuilder parts(context.heap);;) {
      skip_while(reader, [&](int32_t character) { return separators.contain(character); });
      const auto first = reader;
      if (!skip_while(reader, [&](int32_t character) { return !separators.contain(character); })) return decline();
      if (reader.offset() == first.offset()) return parts.finish();
      parts.push(first.until(context.heap, reader));
    }
  });
}

enum class Outcome : uint8_t { found, absent, not_simple };

class Needle {
public:
  // Gives false unless the term is simple text, short and not empty.
  bool read(Context& context, Term text) {
    const Result whole = with_reader(context, text, [this](auto& reader) {
      skip_while(reader, [this](int32_t character) { return characters_.add(character); });
      return reader.next() == kEndOfText ? Term::nil() : decline();
    });
    return whole.ok() && !characters_.all().empty();
  }

  // Moves the reader past the next match, and sets `start` to where that begins.
  template <class Reader>
  [[gnu::always_inline]] Outcome find(Reader& reader, Reader& start) const {
    const std::span<const int32_t> wanted = characters_.all();
    for (;;) {
      reader.skip_to(wanted.front());
      start = reader;
      int32_t character = reader.next();
      if (character == kEndOfText) return Outcome::absent;
      Reader ahead = reader;
      size_t matched = 0;
      while (character == wanted[matched] && ++matched < wanted.size()) character = ahead.next();
      if (character == kNotSimple) return Outcome::not_simple;
      if (matched < wanted.size()) continue;
      reader = ahead;
      return may_cut_at(reader) ? Outcome::found : Outcome::not_simple;
    }
  }

private:
  Characters characters_;
};

Result find(Context& context, Term text, Term pattern, Term side) {
  Needle needle;
  if (!side.same_word("leading"_atom) || !needle.read(context, pattern)) return decline();
  return with_reader(context, text, [&](auto& reader) -> Result {
    auto match = reader;
    const Outcome outcome = needle.find(reader, match);
    if (outcome == Outcome::not_simple) return decline();
    return outcome == Outcome::found ? match.rest(context.heap) : "nomatch"_atom;
  });
}

Result split(Context& context, Term text, Term pattern, Term where) {
  const bool is_global = where.same_word("all"_atom);
  Needle needle;
  if (!(is_global || where.same_word("leading"_atom)) || !needle.read(context, pattern)) return decline();
  return with_reader(context, text, [&](auto& reader) -> Result {
    ListBuilder parts(context.heap);
    auto part = reader;
    do {
      auto match = reader;
      const Outcome outcome = needle.find(reader, match);
      if (outcome == Outcome::not_simple) return decline();
      if (outcome == Outcome::absent) break;
      parts.push(part.until(context.heap, match));
      part = reader;
    } while (is_global);
    parts.push(part.rest(context.heap));
    return parts.finish();
  });
}

// Changes the case of the 26 letters from `First` on. Only for ASCII.
template <char First>
Result change_case(Context& context, Term text) {
  constexpr int kLetters = 26, kCaseBit = 'a' ^ 'A';
  const auto changed = [](int byte) { return byte >= First && byte < First + kLetters ? byte ^ kCaseBit : byte; };
  if (text.is_list()) {
    size_t size = 0;
    const auto is_ascii_term = [](Term element) { return is_byte(element) && element.as_small() <= INT8_MAX; };
    if (!walk_list(text, size, kLongestText, is_ascii_term).is_nil()) return decline();
    charge_steps(context, size);
    ListBuilder result(context.heap);
    for (const Term element : ListElements(text))
      result.push(Term::small(changed(static_cast<int>(element.as_small()))));
    return result.finish();
  }
  if (!BinaryTextReader::accepts(text)) return decline();
  const Binary source(text);
  if (source.size() > kLongestText || !is_ascii(source.text())) return decline();
  charge_steps(context, source.size());
  const NewBitstring result = allocate_binary(context.heap, source.size());
  std::ranges::transform(source.bytes(), result.data, changed);
  return result.term;
}

// Simple text is its own normal form.
template <class Reader>
Result compose(Context& context, Reader reader) {
  const Reader first = reader;
  const bool is_simple = skip(reader, SIZE_MAX).has_value();
  charge_steps(context, reader.offset());
  return is_simple ? first.rest(context.heap) : decline();
}

constexpr Builtin kStringPaths[] = {
    builtin<length>("string", "length"),
    builtin<slice_from>("string", "slice"),
    builtin<slice>("string", "slice"),
    builtin<trim>("string", "trim"),
    builtin<lexemes>("string", "lexemes"),
    builtin<find>("string", "find"),
    builtin<split>("string", "split"),
    builtin<change_case<'a'>>("string", "uppercase"),
    builtin<change_case<'A'>>("string", "lowercase"),
    builtin<change_case<'A'>>("string", "casefold"),
};
const FastPathTable string_table("lexemes_m", kStringPaths);

constexpr Builtin kUnicodePaths[] = {
    builtin<compose<BinaryTextReader>>("unicode", "characters_to_nfc_binary"),
    builtin<compose<ListTextReader>>("unicode", "characters_to_nfc_list"),
};
const FastPathTable unicode_table("prepend_row_to_acc", kUnicodePaths);

}  // namespace
}  // namespace clause
