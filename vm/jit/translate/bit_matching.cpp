// vm/jit/translate/bit_matching.cpp: matching bitstrings. A context's position is stored whenever it moves, and
// remembered so that it need not be loaded again.
#include "vm/data/bit_syntax.h"
#include "vm/jit/helpers.h"
#include "vm/jit/translate/bits.h"
#include "vm/jit/translate/objects.h"

namespace clause::jit {
namespace {

constexpr int64_t kLongestInlineString = 4 * kMostInlineBits;
constexpr int64_t kLastCharacter = 0x10ffff, kFirstSurrogate = 0xd800, kSurrogates = 0x800;

// A match context, as one step uses it.
class Match {
public:
  Match(Builder& builder, const Value& context) : builder_(builder), context_(builder.term(context)) {}

  Node* context() const { return context_; }
  Node* end() const { return builder_.add(op::Load{context_, offset_of_word(kSliceEnd)}, position_type()); }

  Node* position() const {
    Node* known = builder_.current(context_).position;
    return known != nullptr ? known : reload(position_type());
  }

  // After a helper has moved it.
  Node* reload(const Type& type) const {
    Node* position = builder_.add(op::Load{context_, offset_of_word(kSliceStart)}, type);
    note(position);
    return position;
  }

  void move_to(Node* position) const {
    if (builder_.current(context_).position == position) return;
    builder_.add(op::Store{context_, position, offset_of_word(kSliceStart)});
    note(position);
  }

  Node* after(const Value& bits) const { return on_smalls(builder_, Operator::add, position(), bits); }
  void advance(int64_t bits) const { move_to(after(builder_.small(bits))); }

  void require(const Value& bits, const MaybePosition& failure) const {
    if (failure) builder_.require(!related(Relation::less, end(), after(bits)), *failure);
  }

  // From `offset` bits after the position, which stays where it is.
  Node* read(int64_t offset, int64_t bits, uint64_t flags = 0) const {
    if (bits == 0) return builder_.small(0);
    const bool is_signed = (flags & bytecode::kSigned) != 0;
    const int64_t half = int64_t{1} << (bits - 1);
    Node* start = after(builder_.small(offset));
    const bool swaps_bytes = bits > 8 && is_little_endian(static_cast<uint32_t>(flags));
    return builder_.add(
        op::ReadBits{context_, start, static_cast<uint8_t>(bits), is_signed, swaps_bytes, start->type.is_whole_bytes()},
        is_signed ? Type::integer(-half, half - 1) : Type::integer(0, 2 * half - 1));
  }

  Node* part(Node* start, Node* end, Kinds kinds) const {
    Node* part =
        builder_.pure_helper(helpers::part_of, "part_of", builder_.nodes({context_, start, end}), Type::of(kinds));
    part->traits |= kMovable;
    return part;
  }

private:
  // Another node may be the same context, so its position is forgotten.
  void note(Node* position) const {
    for (Value& value : builder_.state.values) value.position = value.node == context_ ? position : nullptr;
  }

  Builder& builder_;
  Node* const context_;
};

// Most matches start on a byte, and stay on one, which makes each read shorter.
Node* starting_position(Builder& builder, Node* slice) {
  const bool guesses = builder.can_guess() && !builder.step().has_seen(Step::kUnaligned);
  Node* position = builder.add(op::Load{slice, offset_of_word(kSliceStart)}, position_type());
  if (!guesses) return position;
  require_multiple(builder, position, 8, Builder::wrong_guess());
  position->type = position->type.with_zero_bits(3);
  return position;
}

void write_context(Target target, Node* context, Node* position) {
  Value value(context, Type::of(kContext));
  value.position = position;
  target.write(value);
}

// A context is a slice with another header. For a bitstring in the heap, it is a slice that points into that.
void make_context(Builder& builder, const MaybePosition& failure, const Value& bitstring, Target target) {
  if (failure) builder.require(is(builder.current(bitstring), kBitstring), *failure);
  Arrivals in_heap = builder.arrivals();
  builder.require(has_kind(builder, bitstring, Kind::slice), true, in_heap);
  Node* const header = builder.header(Kind::match_context, Slice::kWords - 1);
  Node* const position = starting_position(builder, bitstring.node);
  const auto same_words = builder.nodes({header, nullptr, position, nullptr, nullptr});
  write_context(target, builder.add(op::Rebuild{bitstring.node, same_words}, Type::of(kContext)), position);
  builder.detour(in_heap, Heat::hot, [&] {
    Node* const size = builder.add(op::Load{bitstring.node, offset_of_word(kSliceEnd)});
    Node* const zero = builder.small(0);
    Node* const context = build(builder, builder.nodes({header, size, zero, zero, bitstring.node}), Type::of(kContext));
    builder.add(op::AimContext{context});
    write_context(target, context, zero);
  });
}

void start(Builder& builder, MaybePosition failure, const Value& given, Target target) {
  const Value source(builder.term(given), given.type);
  if (!source.type.may_be(kContext)) return make_context(builder, failure, source, target);
  Arrivals plain = builder.arrivals();
  if (!source.type.is(kContext)) builder.require(has_kind(builder, source, Kind::match_context), true, plain);
  builder.state.refine(source.node, Type::of(kContext));
  Node* const known = builder.current(source).position;
  write_context(target, source.node, known != nullptr ? known : starting_position(builder, source.node));
  builder.detour(plain, Heat::hot, [&] { make_context(builder, failure, source, target); });
}

void ensure_bits(Builder& builder, Position failure, const Value& context, uint64_t bits, uint64_t unit) {
  const Match match(builder, context);
  if (bits > kMostBits) return builder.go_to(failure);
  Node* const wanted = builder.small(static_cast<int64_t>(bits));
  if (bits != 0) match.require(wanted, failure);
  if (unit <= 1) return;
  // Whole bytes before the rest make no difference to whether that is whole bytes.
  Node* const first = match.after(wanted);
  const bool is_by_end_alone = 8 % unit == 0 && first->type.is_whole_bytes();
  Node* rest = is_by_end_alone ? match.end() : on_smalls(builder, Operator::subtract, match.end(), first);
  require_multiple(builder, rest, static_cast<uint32_t>(unit), failure);
}

void ensure_exact_bits(Builder& builder, Position failure, const Value& context, uint64_t bits) {
  const Match match(builder, context);
  if (bits > kMostBits) return builder.go_to(failure);
  builder.require(related(Relation::same_word, match.end(), match.after(builder.small(static_cast<int64_t>(bits)))),
                  failure);
}

std::optional<int64_t> fixed_bits(const Type& size, uint64_t unit) {
  if (size.kinds != kSmall || !size.is_one_small() || size.minimum < 0 || size.minimum > INT32_MAX) return std::nullopt;
  return size.minimum * static_cast<int64_t>(unit);
}

// The size of a segment, once that many bits are known to be there.
Node* checked_bits(Builder& builder, const Match& match, const Value& size, uint64_t unit,
                   const MaybePosition& failure) {
  constexpr int64_t kLargestSize = kMostBits >> 9;  // so that no unit makes it overflow
  const std::optional<int64_t> fixed = fixed_bits(size.type, unit);
  if (!fixed && failure) {
    builder.require(is(size, kSmall), *failure);
    builder.require(related(Relation::below, builder.current(size), builder.small(kLargestSize)), *failure);
  }
  const Type known = Type::integer(0, kLargestSize).with_zero_bits(size.type.zero_bits);
  Node* bits = fixed ? builder.small(*fixed)
                     : on_smalls(builder, Operator::multiply, {builder.term(size), known},
                                 builder.small(static_cast<int64_t>(unit)));
  match.require(bits, failure);
  return bits;
}

// The helper moves the position itself, but only if it succeeds.
void match_by_helper(Builder& builder, const Match& match, NativeFunction function, const char* name, Node* bits,
                     uint64_t flags, const Type& type, const MaybePosition& failure, Target target) {
  Node* const after = match.after(bits);
  Node* value = builder.helper(function, name, builder.nodes({match.context(), bits, builder.word(flags)}), type);
  builder.may_fail(value, failure);
  match.move_to(after);
  target.write(value);
}

void integer(Builder& builder, MaybePosition failure, const Value& context, const Value& size, uint64_t unit,
             uint64_t flags, Target target) {
  const Match match(builder, context);
  Node* const checked = checked_bits(builder, match, size, unit, failure);
  const std::optional<int64_t> bits = fixed_bits(size.type, unit);
  if (!bits || *bits > kMostInlineBits ||
      (*bits % 8 != 0 && *bits > 8 && is_little_endian(static_cast<uint32_t>(flags)))) {
    return match_by_helper(builder, match, helpers::match_integer, "match_integer", checked, flags, Type::of(kInteger),
                           failure, target);
  }
  Node* value = match.read(0, *bits, flags);
  match.advance(*bits);
  target.write(value);
}

void floating(Builder& builder, Position failure, const Value& context, const Value& size, uint64_t unit,
              uint64_t flags, Target target) {
  const Match match(builder, context);
  Node* const bits = checked_bits(builder, match, size, unit, failure);
  match_by_helper(builder, match, helpers::match_float, "match_float", bits, flags, Type::of(kFloat), failure, target);
}

void skip(Builder& builder, MaybePosition failure, const Value& context, const Value& size, uint64_t unit) {
  const Match match(builder, context);
  match.move_to(match.after(checked_bits(builder, match, size, unit, failure)));
}

void bitstring(Builder& builder, MaybePosition failure, const Value& context, const Value& size, uint64_t unit,
               Target target) {
  const Match match(builder, context);
  Node* const first = match.position();
  Node* const bits = checked_bits(builder, match, size, unit, failure);
  match.move_to(match.after(bits));
  target.write(match.part(first, match.position(), bits->type.is_whole_bytes() ? kBinary : kBinary | kPartialBits));
}

// A character of two or three bytes. Leaves by `other` unless they look like one.
Node* multibyte(Builder& builder, const Match& match, int64_t bytes, Position failure, const Exit& other) {
  const bool is_pair = bytes == 2;
  builder.require(!related(Relation::less, match.end(), match.after(builder.small(8 * bytes))), failure);
  Node* const encoded = match.read(0, 8 * bytes);
  const auto masked = [&](Node* bits, int64_t mask) {
    return on_smalls(builder, Operator::bit_and, bits, builder.small(mask));
  };
  Node* const marks = masked(encoded, is_pair ? 0xe0c0 : 0xf0c0c0);
  builder.require(related(Relation::same_word, marks, builder.small(is_pair ? 0xc080 : 0xe08080)), other);
  Node* character = masked(encoded, 0x3f);
  for (int64_t byte = 1; byte < bytes; ++byte) {
    Node* const shifted = on_smalls(builder, Operator::right, encoded, builder.small(2 * byte));
    const int64_t payload = byte + 1 < bytes ? 0x3f : 0x7f >> bytes;
    character = on_smalls(builder, Operator::bit_or, character, masked(shifted, payload << (6 * byte)));
  }
  builder.require(!related(Relation::less, character, builder.small(is_pair ? kFirstMultibyte : 0x800)), failure);
  if (!is_pair) {
    builder.require(
        !related(Relation::same_word, masked(character, ~(kSurrogates - 1)), builder.small(kFirstSurrogate)), failure);
  }
  match.advance(8 * bytes);
  return character;
}

void utf(Builder& builder, Position failure, const Value& context, uint64_t width, uint64_t flags, Target target) {
  const Match match(builder, context);
  const auto in_general = [&] {
    const Type position = position_type().with_zero_bits(match.position()->type.zero_bits);
    const auto arguments = builder.nodes({match.context(), builder.word(width), builder.word(flags)});
    Node* character =
        builder.may_fail(builder.helper(match_utf, "match_utf", arguments, Type::integer(0, kLastCharacter)), failure);
    match.reload(position);
    target.write(character);
  };
  if (width != 8) return in_general();
  match.require(builder.small(8), failure);
  Node* byte = match.read(0, 8);
  const bool has_seen_more = builder.step().has_seen(Step::kMultibyte);
  Arrivals longer = builder.arrivals();
  builder.require(related(Relation::below, byte, builder.small(kFirstMultibyte)),
                  has_seen_more ? Exit(longer) : builder.unlikely(longer));
  match.advance(8);
  target.write({byte, Type::integer(0, kFirstMultibyte - 1)});
  if (!has_seen_more) return builder.detour(longer, Heat::cold, in_general);
  Arrivals three = builder.arrivals();
  Arrivals others = builder.arrivals();
  builder.detour(longer, Heat::hot, [&] { target.write(multibyte(builder, match, 2, failure, three)); });
  builder.detour(three, Heat::hot, [&] { target.write(multibyte(builder, match, 3, failure, others)); });
  builder.detour(others, Heat::cold, in_general);
}

void string(Builder& builder, Position failure, const Value& context, Term literal) {
  const Match match(builder, context);
  const BitView text = BitView::of(literal);
  const auto size = static_cast<int64_t>(text.size);
  if (size > kLongestInlineString) {
    Node* const after = match.after(builder.small(size));
    builder.may_fail(builder.helper(helpers::match_string, "match_string",
                                    builder.nodes({match.context(), builder.constant(literal)})),
                     failure);
    return match.move_to(after);
  }
  match.require(builder.small(size), failure);
  for (int64_t offset = 0; offset < size; offset += kMostInlineBits) {
    const int64_t bits = std::min(size - offset, kMostInlineBits);
    builder.require(
        related(Relation::same_word, match.read(offset, bits), builder.small(bits_as_number(text, offset, bits))),
        failure);
  }
  match.advance(size);
}

void value(Builder& builder, Position failure, const Value& context, uint64_t bits, uint64_t expected) {
  const Match match(builder, context);
  Node* const found = match.read(0, static_cast<int64_t>(bits));
  builder.require(related(Relation::same_word, found, builder.small(static_cast<int64_t>(expected))), failure);
  match.advance(static_cast<int64_t>(bits));
}

void rest(Builder& builder, const Value& context, Target target) {
  const Match match(builder, context);
  target.write(match.part(match.position(), match.end(), kBinary | kPartialBits));
}

void skip_rest(Builder& builder, const Value& context) {
  const Match match(builder, context);
  match.move_to(match.end());
}

void get_position(Builder& builder, const Value& context, Target target) {
  target.write(Match(builder, context).position());
}

void set_position(Builder& builder, const Value& context, const Value& position) {
  Match(builder, context).move_to(builder.term(position));
}

constexpr Translation kRows[] = {
    translation<Opcode::StartMatch, start>(),
    translation<Opcode::EnsureBits, ensure_bits>(),
    translation<Opcode::EnsureExactBits, ensure_exact_bits>(),
    translation<Opcode::MatchInteger, integer>(),
    translation<Opcode::MatchFloat, floating>(),
    translation<Opcode::MatchBits, bitstring>(),
    translation<Opcode::SkipBits, skip>(),
    translation<Opcode::MatchUtf, utf>(),
    translation<Opcode::MatchString, string>(),
    translation<Opcode::MatchValue, value>(),
    translation<Opcode::GetRest, rest>(),
    translation<Opcode::SkipRest, skip_rest>(),
    translation<Opcode::GetPosition, get_position>(),
    translation<Opcode::SetPosition, set_position>(),
};

}  // namespace

std::span<const Translation> bit_matching_translations() { return kRows; }

}  // namespace clause::jit
