// vm/jit/build/bit_matching.cpp: matching bitstrings. A context's position is stored whenever it moves, and
// remembered so that it need not be loaded again.
#include <algorithm>

#include "vm/data/bitstrings.h"
#include "vm/jit/build/bit_fields.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/helpers.h"

namespace clause::jit {

using bytecode::Opcode;

void Builder::translate_bits() {
  switch (step().opcode) {
    case Opcode::StartMatch: start_match(); break;
    case Opcode::EnsureBits: ensure_bits(); break;
    case Opcode::EnsureExactBits:
      require(compare(Condition::SameWord, remaining_bits(term(1)), small(static_cast<int64_t>(operand(2).number))),
              label());
      break;
    case Opcode::MatchInteger: match_integer(); break;
    case Opcode::MatchFloat:
      match_by_helper(helpers::match_float, {term(1), term(2), small(count(3)), small(count(4))}, Type::of(kFloat));
      break;
    case Opcode::MatchBits: {
      Node* const start = position_of(term(1));
      skip_bits();
      write(4, part_of(term(1), start, position_of(term(1)), count(3) % 8 == 0 ? kBinary : kBinary | kPartialBits));
      break;
    }
    case Opcode::SkipBits: skip_bits(); break;
    case Opcode::MatchUtf: match_utf(); break;
    case Opcode::MatchString: match_string(); break;
    case Opcode::MatchValue: match_value(); break;
    case Opcode::GetRest:
      write(1, part_of(term(0), position_of(term(0)), end_of(term(0)), kBinary | kPartialBits));
      break;
    case Opcode::SkipRest: set_position(term(0), end_of(term(0))); break;
    case Opcode::GetPosition: write(1, value_of(position_of(term(0)))); break;
    case Opcode::SetPosition: set_position(term(0), term(1)); break;
    case Opcode::MakeWritable: x(0) = value_of(helper(helpers::make_writable, {term(x(0))}, Type::of(kBinary))); break;
    case Opcode::BuildBits: build_bits(); break;
    default: beyond_limits_ = true; break;
  }
}

Node* Builder::position_of(Node* context) {
  if (state_.context != context) {
    state_.context = context;
    state_.position = add(Op::Load, {context}, offset_of_word(kSliceStart), position_type());
  }
  return state_.position;
}

void Builder::set_position(Node* context, Node* position) {
  if (state_.context == context && state_.position == position) return;
  add(Op::Store, {context, position}, offset_of_word(kSliceStart));
  state_.context = context;
  state_.position = position;
}

void Builder::advance(Node* context, Node* bits) {
  set_position(context, on_smalls(Op::Add, position_of(context), bits));
}

Node* Builder::end_of(Node* context) { return add(Op::Load, {context}, offset_of_word(kSliceEnd), position_type()); }

Node* Builder::remaining_bits(Node* context) {
  Node* position = position_of(context);
  return on_smalls(Op::Subtract, end_of(context), position);
}

Value Builder::part_of(Node* context, Node* start, Node* end, Kinds kinds) {
  Node* part = pure_helper(helpers::part_of, {context, start, end}, Type::of(kinds));
  part->is_movable = true;
  return value_of(part);
}

void Builder::require_bits(Node* context, Node* bits, const Exit& failure) {
  require(!compare(Condition::Less, remaining_bits(context), bits), failure);
}

// From `offset` bits after the position, which stays where it is.
Node* Builder::read_bits(Node* context, int64_t offset, int64_t bits, uint32_t flags) {
  if (bits == 0) return small(0);
  const bool is_signed = (flags & bytecode::kSigned) != 0;
  const int64_t half = int64_t{1} << (bits - 1);
  Node* position = on_smalls(Op::Add, position_of(context), small(offset));
  Node* value = add(Op::ReadBits, {context, position}, bits,
                    is_signed ? Type::integer(-half, half - 1) : Type::integer(0, 2 * half - 1));
  value->flags = is_signed ? bytecode::kSigned : 0;
  if (bits > 8 && is_little_endian(flags)) value->flags |= bytecode::kLittleEndian;
  return value;
}

// Of a step whose third and fourth operands are size and unit.
std::optional<int64_t> Builder::fixed_size() {
  const Type size = read(2).type;
  if (!size.is_one_small() || size.minimum < 0 || size.minimum > INT32_MAX) return std::nullopt;
  return size.minimum * count(3);
}

void Builder::match_by_helper(BuiltinFunction function, Nodes inputs, const Type& type) {
  Node* value = helper(function, inputs, type);
  if (has_label()) require_value(value, label());
  state_.context = nullptr;  // the helper has moved the position
  write(step().operand_count - 1, value_of(value));
}

void Builder::start_match() {
  Value source = read(1);
  source.node = term(source);
  if (source.type.is(kContext)) return write(2, source);
  if (!source.type.may_be(kContext)) return start_context(source);
  Arrivals plain;
  require(has_kind(current(source), Kind::match_context), plain);
  write(2, {source.node, Type::of(kContext)});
  detour(plain, Heat::hot, [&] { start_context(source); });
}

// A context is a slice with another header. For a bitstring in the heap, it is a slice that points into that.
void Builder::start_context(const Value& bitstring) {
  if (has_label()) require(is(bitstring, kBitstring), label());
  Arrivals in_heap;
  require(has_kind(current(bitstring), Kind::slice), in_heap);
  Node* const first_word = header(Kind::match_context, Slice::kWords - 1);
  Node* const same_words[] = {bitstring.node, first_word, nullptr, nullptr, nullptr, nullptr};
  write(2, value_of(add(Op::Rebuild, same_words, Term::kObjectTag, Type::of(kContext))));
  detour(in_heap, Heat::hot, [&] {
    Node* const size = add(Op::Load, {bitstring.node}, offset_of_word(kSliceEnd));
    Node* const words[] = {first_word, size, small(0), small(0), bitstring.node};
    const Value context = build(Term::kObjectTag, words, Type::of(kContext));
    add(Op::AimContext, {context.node});
    write(2, context);
  });
}

void Builder::match_value() {
  Node* const context = term(1);
  const int64_t bits = count(2);
  Node* const expected = small(static_cast<int64_t>(operand(3).number));
  require(compare(Condition::SameWord, read_bits(context, 0, bits), expected), label());
  advance(context, small(bits));
}

void Builder::ensure_bits() {
  const int64_t unit = count(3);
  Node* const bits = small(static_cast<int64_t>(operand(2).number));
  Node* const remaining = remaining_bits(term(1));
  if (bits->immediate != 0) require(!compare(Condition::Less, remaining, bits), label());
  if (unit <= 1) return;
  Node* rest = bits->constant().as_small() % unit == 0 ? remaining : on_smalls(Op::Subtract, remaining, bits);
  if (std::has_single_bit(count(3))) {
    require(is_multiple(rest, count(3)), label());
  } else {
    require(compare(Condition::SameWord, on_smalls(Op::Remainder, rest, small(unit)), small(0)), label());
  }
}

void Builder::match_integer() {
  Node* const context = term(1);
  const uint32_t unit = count(3);
  const uint32_t flags = count(4);
  const std::optional<int64_t> bits = fixed_size();
  if (!bits || *bits > kMostInlineBits || (*bits % 8 != 0 && *bits > 8 && is_little_endian(flags))) {
    return match_by_helper(helpers::match_integer, {context, term(2), small(unit), small(flags)}, Type::of(kInteger));
  }
  if (has_label()) require_bits(context, small(*bits), label());
  Node* value = read_bits(context, 0, *bits, flags);
  advance(context, small(*bits));
  write(5, value_of(value));
}

void Builder::skip_bits() {
  Node* const context = term(1);
  const std::optional<int64_t> fixed = fixed_size();
  Node* bits = fixed ? small(*fixed) : term(2);
  if (!fixed) {
    if (has_label()) {
      require(is(read(2), kSmall), label());
      require(compare(Condition::Below, bits, small(kMostBits >> 9)), label());  // so that no unit makes it overflow
    }
    bits = on_smalls(Op::Multiply, bits, small(count(3)));
  }
  if (has_label()) require_bits(context, bits, label());
  advance(context, bits);
}

// Only ASCII is matched inline.
void Builder::match_utf() {
  Node* const context = term(1);
  const uint32_t width = count(2);
  const uint32_t flags = count(3);
  const auto in_general = [&] {
    match_by_helper(helpers::match_utf, {context, small(width), small(flags)}, Type::integer(0, kLastCharacter));
  };
  if (width != 8) return in_general();
  require_bits(context, small(8), label());
  Node* byte = read_bits(context, 0, 8);
  Arrivals multibyte;
  require(compare(Condition::Below, byte, small(kFirstMultibyte)), multibyte);
  advance(context, small(8));
  write(4, {byte, Type::integer(0, kFirstMultibyte - 1)});
  detour(multibyte, Heat::cold, in_general);
}

void Builder::match_string() {
  Node* const context = term(1);
  const BitView text = BitView::of(term(2)->constant());
  const auto size = static_cast<int64_t>(text.size);
  if (size > kLongestInlineString) {
    require_value(helper(helpers::match_string, {context, term(2)}), label());
    state_.context = nullptr;
    return;
  }
  require_bits(context, small(size), label());
  for (int64_t offset = 0; offset < size; offset += kMostInlineBits) {
    const int64_t bits = std::min(size - offset, kMostInlineBits);
    require(compare(Condition::SameWord, read_bits(context, offset, bits), small(bits_as_number(text, offset, bits))),
            label());
  }
  advance(context, small(size));
}

}  // namespace clause::jit
