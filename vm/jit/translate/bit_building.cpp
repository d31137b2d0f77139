// vm/jit/translate/bit_building.cpp: building bitstrings. Integers and text of fixed size are written in line, whether
// they make a short binary or extend one.
#include "vm/jit/helpers.h"
#include "vm/jit/translate/bits.h"
#include "vm/jit/translate/objects.h"

namespace clause::jit {
namespace {

using bytecode::SegmentType;

struct Part {
  const Segment& segment;
  Value value, size;
  int64_t bits;  // zero unless known now
};
using Parts = std::span<const Part>;

// One or more segments that fill whole bytes, and are written by one store.
struct Field {
  Node* number;
  int64_t bits;
  bool is_little_endian;
};
using Fields = Vector<Field>;

// Whether the first segment is one to append to, with a unit that any binary satisfies.
bool extends(const Segment& first) {
  const bool appends = first.type == SegmentType::append || first.type == SegmentType::private_append;
  return appends && 8 % std::max(first.unit, 1U) == 0;
}

bool swaps_bytes(const Part& part) {
  return part.segment.type == SegmentType::integer && part.bits > 8 && is_little_endian(part.segment.flags);
}

int64_t fixed_bits(const Segment& segment, const Value& value, const Type& size) {
  switch (segment.type) {
    case SegmentType::utf8: return 8;  // which gather_fields() checks
    case SegmentType::string: return static_cast<int64_t>(BitView::of(value.node->constant()).size);
    case SegmentType::integer:
      return size.kinds == kSmall && size.is_one_small() && size.minimum > 0 && size.minimum <= 64
                 ? size.minimum * segment.unit
                 : 0;
    default: return 0;
  }
}

// The bits of all the parts; zero unless they are few, and make fields of whole bytes.
int64_t inline_bits(Parts parts) {
  int64_t total = 0;
  int64_t in_field = 0;
  for (const Part& part : parts) {
    const bool stands_alone = in_field == 0 && part.bits % 8 == 0 && part.segment.type == SegmentType::integer;
    in_field += part.bits;
    if (part.bits == 0 || in_field > (stands_alone ? 64 : kMostInlineBits)) return 0;
    if (swaps_bytes(part) && !stands_alone) return 0;
    if (in_field % 8 == 0) in_field = 0;
    total += part.bits;
  }
  return in_field == 0 && total <= static_cast<int64_t>(8 * HeapBits::kMaxBytes) ? total : 0;
}

// Checks the values, and joins those that share a byte.
Fields gather_fields(Builder& builder, Parts parts, const Exit& failure) {
  Fields fields(&builder.graph.arena);
  for (const Part& part : parts) {
    Node* number = builder.term(part.value);
    if (part.segment.type == SegmentType::string) {
      number = builder.small(bits_as_number(BitView::of(number->constant()), 0, part.bits));
    } else {
      builder.require(is(builder.current(part.value), kSmall), failure);
    }
    if (part.segment.type == SegmentType::utf8) {
      builder.require(related(Relation::below, builder.current(part.value), builder.small(kFirstMultibyte)), failure);
    }
    if (fields.empty() || fields.back().bits % 8 == 0) {
      fields.push_back({number, part.bits, swaps_bytes(part)});
      continue;
    }
    // The excess of a field's first part is shifted out, here or when it is written.
    Field& field = fields.back();
    const Type any_small = Type::of(kSmall);
    Node* const high = on_smalls(builder, Operator::left, {field.number, any_small}, builder.small(part.bits));
    Node* const low =
        on_smalls(builder, Operator::bit_and, {number, any_small}, builder.small((int64_t{1} << part.bits) - 1));
    field.number = on_smalls(builder, Operator::bit_or, high, low);
    field.bits += part.bits;
  }
  return fields;
}

// Each write spills into the next.
void write_fields(Builder& builder, const Fields& fields, Node* bitstring, Node* end, int64_t byte_offset) {
  for (const Field& field : fields) {
    builder.add(op::WriteBits{bitstring, end, field.number, static_cast<int32_t>(byte_offset),
                              static_cast<uint8_t>(field.bits), field.is_little_endian});
    byte_offset += field.bits / 8;
  }
}

Node* make_short_binary(Builder& builder, const Fields& fields, int64_t bits) {
  const std::span<Node*> words =
      builder.graph.make_array(HeapBits::words_for(static_cast<size_t>(bits)), builder.small(0));
  words[0] = builder.header(Kind::heap_bits, words.size() - 1);
  words[1] = builder.small(bits);
  Node* binary = build(builder, words, Type::of(kBinary));
  write_fields(builder, fields, binary, nullptr, 0);
  return binary;
}

// Nothing else refers to a private slice, so that one is lengthened itself; any other gets a longer copy.
Value append_in_place(Builder& builder, const Part& first, const Fields& fields, int64_t bits, const Exit& failure) {
  Node* const slice = builder.term(first.value);
  builder.require(has_kind(builder, first.value, Kind::slice), true, failure);
  Node* end = builder.add(op::ExtendSlice{slice, static_cast<int32_t>(bits)}, position_type());
  end->edge = builder.leave(failure);
  write_fields(builder, fields, slice, end, -bits / 8);
  if (first.segment.type == SegmentType::private_append) {
    builder.add(op::Store{slice, end, offset_of_word(kSliceEnd)});
    return {slice, Type::of(kBinary)};
  }
  const auto longer = builder.nodes({builder.header(Kind::slice, Slice::kWords - 1), end, nullptr, nullptr, nullptr});
  return builder.add(op::Rebuild{slice, longer}, Type::of(kBinary));
}

Kinds kinds_built(Parts parts) {
  const auto is_whole_bytes = [](const Part& part) {
    const SegmentType type = part.segment.type;
    if (type == SegmentType::string) return part.bits % 8 == 0;
    return type >= SegmentType::utf8 || (part.segment.unit != 0 && part.segment.unit % 8 == 0) ||
           (part.bits != 0 && part.bits % 8 == 0);
  };
  return std::ranges::all_of(parts, is_whole_bytes) ? kBinary : kBinary | kPartialBits;
}

Node* build_by_helper(Builder& builder, Parts parts, const MaybePosition& failure) {
  Vector<Node*> arguments({builder.small(std::ssize(parts)), builder.address_of(builder.step().segments().data())},
                          &builder.graph.arena);
  for (const Part& part : parts) arguments.insert(arguments.end(), {builder.term(part.value), builder.term(part.size)});
  Node* built = builder.helper(helpers::build_bits, "build_bits", builder.graph.copy<Node*>(arguments),
                               Type::of(kinds_built(parts)));
  return builder.may_fail(built, failure);
}

// Each segment's type, unit and flags are in the step's Segments too.
void build_bitstring(Builder& builder, MaybePosition failure, Target target,
                     const Repeated<uint64_t, uint64_t, uint64_t, Value, Value>& operands) {
  Vector<Part> parts(&builder.graph.arena);
  for (const auto& [type, unit, flags, value, size] : operands) {
    const Segment& segment = builder.step().segments()[parts.size()];
    parts.push_back({segment, value, size, fixed_bits(segment, value, size.type)});
  }
  const bool appends = !parts.empty() && extends(parts[0].segment);
  const Parts added = Parts(parts).subspan(appends ? 1 : 0);
  const int64_t bits = inline_bits(added);
  if (bits == 0) return target.write(build_by_helper(builder, parts, failure));
  Arrivals otherwise = builder.arrivals();
  const Fields fields = gather_fields(builder, added, appends ? Exit(otherwise) : builder.unlikely(otherwise));
  target.write(appends ? append_in_place(builder, parts[0], fields, bits, otherwise)
                       : make_short_binary(builder, fields, bits));
  builder.detour(otherwise, Heat::cold, [&] { target.write(build_by_helper(builder, parts, failure)); });
}

void writable(Builder& builder) {
  builder.x(0) =
      builder.helper(make_writable, "make_writable", builder.terms(builder.first_x_values(1)), Type::of(kBinary));
}

constexpr Translation kRows[] = {
    translation<Opcode::BuildBits, build_bitstring>(),
    translation<Opcode::MakeWritable, writable>(),
};

}  // namespace

std::span<const Translation> bit_building_translations() { return kRows; }

}  // namespace clause::jit
