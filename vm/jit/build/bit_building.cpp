// vm/jit/build/bit_building.cpp: building bitstrings. Integers and text of fixed size are written inline, whether
// they make a short binary or extend one.
#include <numeric>

#include "vm/jit/build/bit_fields.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/helpers.h"

namespace clause::jit {
namespace {

using bytecode::SegmentType;

size_t value_operand(size_t segment) { return segment_operand(segment, SegmentPart::value); }
size_t size_operand(size_t segment) { return segment_operand(segment, SegmentPart::size); }

// Whether the first segment is one to append to, with a unit that any binary satisfies.
bool extends(const Segment& first) {
  const bool appends = first.type == SegmentType::append || first.type == SegmentType::private_append;
  return appends && 8 % std::max(first.unit, 1U) == 0;
}

bool swaps_bytes(const Segment& segment, int64_t bits) {
  return segment.type == SegmentType::integer && bits > 8 && is_little_endian(segment.flags);
}

}  // namespace

void Builder::build_bits() {
  const std::span<const Segment> segments = step().segments();
  const auto in_general = [&] {
    std::vector<Node*> inputs = {small(std::ssize(segments)), address_of(segments.data())};
    for (size_t index = 0; index < segments.size(); ++index) {
      inputs.insert(inputs.end(), {term(value_operand(index)), term(size_operand(index))});
    }
    write(1, value_of(may_fail(helper(helpers::build_bits, inputs, Type::of(kBinary | kPartialBits)))));
  };
  const size_t first = !segments.empty() && extends(segments[0]) ? 1 : 0;
  const std::vector<int64_t> sizes = fixed_sizes(segments, first);
  if (sizes.empty()) return in_general();
  Arrivals otherwise;
  const std::vector<Field> fields = gather_fields(segments, sizes, otherwise);
  const int64_t bits = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
  if (first == 0) {
    make_short_binary(fields, bits);
  } else {
    append_in_place(fields, bits, segments[0].type == SegmentType::private_append, otherwise);
  }
  detour(otherwise, Heat::cold, in_general);
}

// Zero unless the segment's length is known now.
int64_t Builder::fixed_bits(const Segment& segment, size_t index) {
  const Type size = read(size_operand(index)).type;
  switch (segment.type) {
    case SegmentType::utf8: return 8;  // a guess, which gather_fields() checks
    case SegmentType::string:
      return static_cast<int64_t>(BitView::of(read(value_operand(index)).node->constant()).size);
    case SegmentType::integer:
      return size.is_one_small() && size.minimum > 0 && size.minimum <= 64 ? size.minimum * segment.unit : 0;
    default: return 0;
  }
}

// The bits of each segment from `first` on; nothing unless they are few, and make fields of whole bytes.
std::vector<int64_t> Builder::fixed_sizes(std::span<const Segment> segments, size_t first) {
  std::vector<int64_t> sizes;
  int64_t total = 0;
  int64_t in_field = 0;
  for (size_t index = first; index < segments.size(); ++index) {
    const Segment& segment = segments[index];
    const int64_t bits = fixed_bits(segment, index);
    const bool stands_alone = in_field == 0 && bits % 8 == 0 && segment.type == SegmentType::integer;
    in_field += bits;
    if (bits == 0 || in_field > (stands_alone ? 64 : kMostInlineBits)) return {};
    if (swaps_bytes(segment, bits) && !stands_alone) return {};
    if (in_field % 8 == 0) in_field = 0;
    total += sizes.emplace_back(bits);
  }
  if (in_field != 0 || total > static_cast<int64_t>(8 * HeapBits::kMaxBytes)) return {};
  return sizes;
}

// Checks the values of the last segments, and joins those that share a byte.
std::vector<Builder::Field> Builder::gather_fields(std::span<const Segment> segments, std::span<const int64_t> sizes,
                                                   const Exit& failure) {
  std::vector<Field> fields;
  size_t index = segments.size() - sizes.size();
  for (const int64_t bits : sizes) {
    const Segment& segment = segments[index];
    const size_t source = value_operand(index++);
    Node* part = term(source);
    if (segment.type == SegmentType::string) {
      part = small(bits_as_number(BitView::of(part->constant()), 0, bits));
    } else {
      require(is(read(source), kSmall), failure);
    }
    if (segment.type == SegmentType::utf8) {
      require({Condition::Below, read(source), value_of(small(kFirstMultibyte))}, failure);
    }
    if (fields.empty() || fields.back().bits % 8 == 0) {
      fields.push_back({part, bits, swaps_bytes(segment, bits)});
      continue;
    }
    // The excess of a field's first part is shifted out when it is written.
    Field& field = fields.back();
    field.number = on_smalls(Op::Or, on_smalls(Op::ShiftLeft, field.number, small(bits)),
                             on_smalls(Op::And, part, small((int64_t{1} << bits) - 1)));
    field.bits += bits;
  }
  return fields;
}

// From a byte offset within a HeapBits or, given its end, relative to that in a slice. Each write spills into the next.
void Builder::write_fields(std::span<const Field> fields, Node* bitstring, Node* end, int64_t offset) {
  for (const Field& field : fields) {
    Node* node = end != nullptr ? add(Op::WriteBits, {bitstring, field.number, end}, offset)
                                : add(Op::WriteBits, {bitstring, field.number}, offset);
    node->width = static_cast<uint8_t>(field.bits);
    node->flags = field.is_little_endian ? bytecode::kLittleEndian : 0;
    offset += field.bits / 8;
  }
}

void Builder::make_short_binary(std::span<const Field> fields, int64_t bits) {
  std::vector<Node*> words(HeapBits::words_for(static_cast<size_t>(bits)), small(0));
  words[0] = header(Kind::heap_bits, words.size() - 1);
  words[1] = small(bits);
  const Value binary = build(Term::kObjectTag, words, Type::of(kBinary));
  write_fields(fields, binary.node, nullptr, 0);
  write(1, binary);
}

// Nothing else refers to a private slice, so that one is lengthened itself; any other gets a longer copy.
void Builder::append_in_place(std::span<const Field> fields, int64_t bits, bool is_private, const Exit& failure) {
  Node* const slice = term(value_operand(0));
  require(has_kind(read(value_operand(0)), Kind::slice), failure);
  Node* end = add(Op::ExtendSlice, {slice}, bits, position_type());
  end->edge = leave(failure, state_);
  write_fields(fields, slice, end, -bits / 8);
  if (is_private) {
    add(Op::Store, {slice, end}, offset_of_word(kSliceEnd));
    return write(1, {slice, Type::of(kBinary)});
  }
  Node* const longer[] = {slice, header(Kind::slice, Slice::kWords - 1), end, nullptr, nullptr, nullptr};
  write(1, value_of(add(Op::Rebuild, longer, Term::kObjectTag, Type::of(kBinary))));
}

}  // namespace clause::jit
