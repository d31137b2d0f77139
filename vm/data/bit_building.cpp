// vm/data/bit_building.cpp: the constructing half of bit_syntax.h. One pass checks and measures the segments, so that
// the second, which writes them, cannot fail.
#include <algorithm>
#include <cmath>

#include "bytecode/segment_number.h"
#include "vm/data/bit_fields.h"
#include "vm/data/bit_syntax.h"
#include "vm/data/bitstrings.h"
#include "vm/data/limbs.h"
#include "vm/data/rare.h"
#include "vm/memory/memory_limit.h"
#include "vm/term/utf16.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

using bytecode::SegmentType;

constexpr size_t kBitsPerReduction = 1024;
constexpr size_t kMinimumAppendCapacity = 128;
constexpr int64_t kMaxSizeHint = int64_t{1} << 26;

// A segment's length in bits or, above kMaxBitstringBits, what is wrong with it.
enum Measure : size_t {
  bad_type = kMaxBitstringBits + 1,
  bad_size,
  too_large,
  bad_unit,
  too_short,
  bad_width,
  no_float
};

bool takes_whole_value(const Segment& segment, Term size) {
  return segment.type != SegmentType::binary || (segment.has_constant_size && size.same_word("all"_atom));
}

[[gnu::always_inline]] inline size_t measure_size(const Segment& segment, Term size) {
  if ((size.bits() & ~Term::small(UINT16_MAX).bits()) == 0) return static_cast<size_t>(size.as_small()) * segment.unit;
  if (!size.is_integer() || is_negative(size)) return bad_size;
  size_t bits = 0;
  if (size.is_big() || __builtin_mul_overflow(static_cast<size_t>(size.as_small()), segment.unit, &bits)) {
    return too_large;
  }
  return bits > kMaxBitstringBits ? too_large : bits;
}

[[gnu::noinline]] size_t measure_float(const Segment& segment, Term value, Term size) {
  const size_t bits = measure_size(segment, size);
  if (bits > kMaxBitstringBits) return bits;
  if (bits != 16 && bits != 32 && bits != 64) return bad_width;
  if (!value.is_number()) return bad_type;
  return value.is_big() && !number_to_double(value) ? no_float : bits;
}

[[gnu::always_inline]] inline size_t measure_bitstring(const Segment& segment, Term value, Term size) {
  if (takes_whole_value(segment, size)) {
    if (!value.is_bitstring()) return bad_type;
    const size_t bits = BitView::of(value).size;
    if (segment.type == SegmentType::string || segment.unit <= 1) return bits;
    return (segment.unit == 8 ? bits % 8 : bits % segment.unit) == 0 ? bits : bad_unit;
  }
  const size_t bits = measure_size(segment, size);
  if (bits > kMaxBitstringBits) return bits;
  if (!value.is_bitstring()) return bad_type;
  return bits > BitView::of(value).size ? too_short : bits;
}

size_t measure_character(SegmentType type, Term value) {
  if (!value.is_small() || !is_code_point(value.as_small())) return bad_type;
  const auto code_point = static_cast<uint32_t>(value.as_small());
  if (type == SegmentType::utf8) return utf8_size(code_point) * 8;
  return type == SegmentType::utf16 && code_point < kFirstPairedCodePoint ? 16 : 32;
}

[[gnu::always_inline]] inline size_t measure(const Segment& segment, Term value, Term size) {
  if (segment.type == SegmentType::integer) {
    const size_t bits = measure_size(segment, size);
    return is_rare(!value.is_small()) && bits <= kMaxBitstringBits && !value.is_big() ? bad_type : bits;
  }
  switch (segment.type) {
    case SegmentType::floating: return measure_float(segment, value, size);
    case SegmentType::utf8:
    case SegmentType::utf16:
    case SegmentType::utf32: return measure_character(segment.type, value);
    default: return measure_bitstring(segment, value, size);
  }
}

Term type_name(SegmentType type) {
  switch (type) {
    case SegmentType::integer: return "integer"_atom;
    case SegmentType::floating: return "float"_atom;
    case SegmentType::utf8: return "utf8"_atom;
    case SegmentType::utf16: return "utf16"_atom;
    case SegmentType::utf32: return "utf32"_atom;
    default: return "binary"_atom;
  }
}

[[gnu::cold]] Result refuse(Context& context, size_t index, const Segment& segment, Term value, Term size,
                            size_t problem) {
  const auto error = [&](Term reason, Term cause, Term culprit) {
    if (culprit.is_bitstring()) culprit = stable_bitstring(context.heap, culprit);
    const uint32_t in_source = segment.flags >> bytecode::kSegmentNumberShift;
    const Term number = Term::small(static_cast<int64_t>(in_source != 0 ? in_source : index + 1));
    return context.error_with_cause(reason, context.heap.tuple(number, type_name(segment.type), cause, culprit));
  };
  switch (problem) {
    case bad_type: return error("badarg"_atom, "type"_atom, value);
    case bad_size: return error("badarg"_atom, "size"_atom, size);
    case bad_unit: return error("badarg"_atom, "unit"_atom, value);
    case too_short: return error("badarg"_atom, "short"_atom, value);
    case bad_width: return error("badarg"_atom, "invalid"_atom, Term::small(size.as_small() * segment.unit));
    case no_float: return error("badarg"_atom, "no_float"_atom, value);
    default: return error("system_limit"_atom, "size"_atom, size);
  }
}

// IEEE 754's binary16: a sign, five bits of exponent and ten of fraction. What is too large becomes an infinity.
uint64_t to_half_precision(double value) {
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::fabs(value);
  if (magnitude >= 0x1p16) return sign | 0x7c00;
  // The leading bit of the significand, and any carry from rounding, spill into the exponent.
  const int exponent = std::max(std::ilogb(magnitude), -14);
  const auto significand = static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | ((static_cast<uint64_t>(exponent + 14) << 10) + significand);
}

// Writes checked segments, from first to last, into memory that has eight bytes to spare.
class SegmentWriter {
public:
  SegmentWriter(uint8_t* data, size_t position) : data_(data), position_(position) {}

  [[gnu::always_inline]] void write(const Segment& segment, Term value, Term size) {
    const size_t bits = static_cast<size_t>(size.as_small()) * segment.unit;  // where the segment has a size
    if (segment.type == SegmentType::integer && value.is_small() && bits - 1 < kLimbBits) {
      put(static_cast<uint64_t>(value.as_small()), bits, is_little_endian(segment.flags));
    } else if (segment.type == SegmentType::integer && bits - 1 < kLimbBits) {
      const uint64_t lowest = value.as<Big>().limbs()[0];
      put(value.as<Big>().negative() ? 0 - lowest : lowest, bits, is_little_endian(segment.flags));
    } else if (value.is_bitstring()) {
      BitView view = BitView::of(value);
      if (!takes_whole_value(segment, size)) view.size = bits;
      write_bits(data_, position_, view);
      position_ += view.size;
    } else if (segment.type == SegmentType::utf8) {
      const auto code_point = static_cast<uint32_t>(value.as_small());
      put(utf8_bytes(code_point), utf8_size(code_point) * 8, false);
    } else {
      position_ = SegmentWriter(*this).write_other(segment, value, bits);  // a copy lets this one stay in registers
    }
  }

private:
  [[gnu::always_inline]] void put(uint64_t value, size_t bits, bool little_endian) {
    write_field(data_, position_, bits, value, little_endian);
    position_ += bits;
  }

  // Gives the new position.
  [[gnu::noinline]] size_t write_other(const Segment& segment, Term value, size_t bits) {
    const bool little_endian = is_little_endian(segment.flags);
    switch (segment.type) {
      case SegmentType::integer: write_wide_integer(Limbs(value), bits, little_endian); break;
      case SegmentType::floating: write_float(*number_to_double(value), bits, little_endian); break;
      case SegmentType::utf16: write_utf16(static_cast<uint32_t>(value.as_small()), little_endian); break;
      default: put(static_cast<uint64_t>(value.as_small()), 32, little_endian);
    }
    return position_;
  }

  void write_wide_integer(const Limbs& value, size_t bits, bool little_endian) {
    // A negative number's two's complement has zeros up to its lowest limb that is not zero.
    size_t lowest = 0;
    while (lowest < value.size && value.data[lowest] == 0) ++lowest;
    const size_t count = (bits + kLimbBits - 1) / kLimbBits;
    for (size_t step = 0; step < count; ++step) {
      const size_t index = little_endian ? step : count - 1 - step;
      uint64_t limb = index < value.size ? value.data[index] : 0;
      if (value.negative) limb = index <= lowest ? 0 - limb : ~limb;
      put(limb, std::min(kLimbBits, bits - index * kLimbBits), little_endian);
    }
  }

  void write_float(double value, size_t bits, bool little_endian) {
    auto field = std::bit_cast<uint64_t>(value);
    if (bits == 32) field = std::bit_cast<uint32_t>(static_cast<float>(value));
    if (bits == 16) field = to_half_precision(value);
    put(field, bits, little_endian);
  }

  void write_utf16(uint32_t code_point, bool little_endian) {
    if (code_point < kFirstPairedCodePoint) return put(code_point, 16, little_endian);
    put(high_surrogate(code_point), 16, little_endian);
    put(low_surrogate(code_point), 16, little_endian);
  }

  uint8_t* data_;
  size_t position_;
};

// An unfilled slice at the front of a new buffer, which only it may extend.
Term writable_slice(Heap& heap, size_t bits, size_t capacity) {
  const Term end = Term::small(static_cast<int64_t>(bits));
  Buffer* buffer = Buffer::create(capacity);
  return make_slice(heap, heap.handle(Kind::handle, buffer, end), buffer->data(), 0, bits);
}

bool is_append(const Segment& segment) {
  return segment.type == SegmentType::append || segment.type == SegmentType::private_append;
}

bool may_extend(Term bitstring) {
  if (bitstring.kind() != Kind::slice) return false;
  const auto& slice = bitstring.as<Slice>();
  return slice.owner.as<Handle>().detail.same_word(slice.end);
}

// A bitstring of the full length, and the place from which its bits are still to be written.
struct Target {
  Term term;
  uint8_t* data;
  size_t position = 0;
  size_t first_segment = 0;
};

// The slice may be extended. Gives none() for a term if its buffer is full.
[[gnu::always_inline]] inline Target extend_in_place(Heap& heap, Term front, size_t bits, bool is_private) {
  auto& slice = front.as<Slice>();
  auto& handle = slice.owner.as<Handle>();
  const auto start = static_cast<size_t>(slice.start.as_small());
  const auto old_end = static_cast<size_t>(slice.end.as_small());
  const size_t end = start + bits;
  if (bytes_for(end) > static_cast<Buffer*>(handle.shared)->capacity()) return {Term::none()};
  const Term longer = is_private ? front : make_slice(heap, slice, start, end);
  handle.detail = Term::small(static_cast<int64_t>(end));
  longer.as<Slice>().end = handle.detail;
  return {longer, slice.data, old_end, 1};
}

[[gnu::always_inline]] inline Target allocate_in_heap(Heap& heap, size_t bits) {
  const size_t words = HeapBits::words_for(bits);
  Term* start = heap.allocate(words + 1);  // the writer's spare bytes, which nothing else gets before it is done
  heap.retract(start + words);
  start[0] = Term::header(Kind::heap_bits, words - 1);
  auto& result = Term::object(start).as<HeapBits>();
  result.size = Term::small(static_cast<int64_t>(bits));
  return {Term::object(start), result.data()};
}

[[gnu::noinline]] Term allocate_in_buffer(Heap& heap, size_t bits, bool appends, bool was_outgrown) {
  if (!appends) return allocate_bitstring(heap, bits).term;
  const size_t bytes = bytes_for(bits);
  // Most first appends are the only one, so a buffer doubles only once it has been outgrown.
  const bool doubles = was_outgrown && allocation_fits(2 * bytes);
  return writable_slice(heap, bits, std::max(kMinimumAppendCapacity, bytes + (doubles ? bytes : bytes / 8)));
}

// Finds or makes room for a bitstring of that size, and charges for what is left to write.
[[gnu::always_inline]] inline Target make_room(Context& context, std::span<const Segment> segments,
                                               const Term* values_and_sizes, size_t bits) {
  const bool appends = !segments.empty() && is_append(segments[0]);
  const bool growing = appends && may_extend(values_and_sizes[0]);
  Heap& heap = context.heap;
  if (!growing && bits <= HeapBits::kMaxBytes * 8) return allocate_in_heap(heap, bits);
  Target target{Term::none()};
  if (growing)
    target = extend_in_place(heap, values_and_sizes[0], bits, segments[0].type == SegmentType::private_append);
  if (is_rare(target.term.is_none())) {
    const Term slice = allocate_in_buffer(heap, bits, appends, growing);
    target = {slice, slice.as<Slice>().data};
  }
  context.charge((bits - std::min(bits, target.position)) / kBitsPerReduction);
  return target;
}

[[gnu::noinline]] Result build_any(Context& context, std::span<const Segment> segments, const Term* values_and_sizes) {
  size_t bits = 0;
  for (size_t index = 0; index < segments.size(); ++index) {
    const Term value = values_and_sizes[2 * index];
    const Term size = values_and_sizes[2 * index + 1];
    const size_t length = measure(segments[index], value, size);
    bits += length;
    if (bits > kMaxBitstringBits) return refuse(context, index, segments[index], value, size, length);
  }
  const Target target = make_room(context, segments, values_and_sizes, bits);
  SegmentWriter writer(target.data, target.position);
  for (size_t index = target.first_segment; index < segments.size(); ++index) {
    writer.write(segments[index], values_and_sizes[2 * index], values_and_sizes[2 * index + 1]);
  }
  return target.term;
}

// Text is built of whole binaries that start on a byte, of single bytes and of UTF-8 characters. Any other segment, and
// any bad one, measures as too large.
[[gnu::always_inline]] inline size_t measure_text(const Segment& segment, Term value, Term size) {
  if (value.is_small()) {
    if (segment.type == SegmentType::utf8) return measure_character(SegmentType::utf8, value);
    return segment.type == SegmentType::integer && segment.unit == 1 && size.same_word(Term::small(8))
               ? 8
               : size_t{too_large};
  }
  const bool takes_bits = segment.type >= SegmentType::binary && segment.type <= SegmentType::string;
  if (is_rare(!takes_bits) || is_rare(!value.is_bitstring()) || is_rare(!takes_whole_value(segment, size)))
    return too_large;
  if (is_rare(segment.unit != 8 && segment.unit > 1)) return too_large;
  const BitView bits = BitView::of(value);
  return is_rare((bits.start | bits.size) % 8 != 0) ? too_large : bits.size;
}

// Gives the new end.
[[gnu::always_inline]] inline uint8_t* write_text(uint8_t* end, const Segment& segment, Term value) {
  if (!value.is_small()) {
    const BitView bits = BitView::of(value);
    copy_words(end, bits.data + bits.start / 8, (bits.size + 63) / 64);
    return end + bits.size / 8;
  }
  if (segment.type == SegmentType::utf8) return end + encode_utf8(static_cast<uint32_t>(value.as_small()), end);
  *end = static_cast<uint8_t>(value.as_small());
  return end + 1;
}

[[gnu::noinline]] Result build_text(Context& context, std::span<const Segment> segments, const Term* values_and_sizes,
                                    size_t bits) {
  const Target target = make_room(context, segments, values_and_sizes, bits);
  uint8_t* end = target.data + target.position / 8;
  for (size_t index = target.first_segment; index < segments.size(); ++index) {
    end = write_text(end, segments[index], values_and_sizes[2 * index]);
  }
  return target.term;
}

// The step of a loop that packs integers, of any width up to a word's.
bool appends_one_field(std::span<const Segment> segments, const Term* values_and_sizes) {
  if (segments.size() != 2 || !is_append(segments[0]) || segments[0].unit > 1) return false;
  const Term front = values_and_sizes[0], value = values_and_sizes[2], size = values_and_sizes[3];
  return segments[1].type == SegmentType::integer && value.is_small() &&
         measure_size(segments[1], size) - 1 < kLimbBits && front.is_object() && may_extend(front);
}

Result append_field(Context& context, std::span<const Segment> segments, const Term* values_and_sizes) {
  const Term front = values_and_sizes[0], value = values_and_sizes[2];
  const size_t bits = measure_size(segments[1], values_and_sizes[3]);
  const bool is_private = segments[0].type == SegmentType::private_append;
  const Target target = extend_in_place(context.heap, front, BitView::of(front).size + bits, is_private);
  if (is_rare(target.term.is_none())) return build_any(context, segments, values_and_sizes);
  write_field(target.data, target.position, bits, static_cast<uint64_t>(value.as_small()),
              is_little_endian(segments[1].flags));
  return target.term;
}

}  // namespace

Term make_writable(Heap& heap, Term size_hint) {
  const int64_t capacity = size_hint.is_small() ? std::clamp<int64_t>(size_hint.as_small(), 0, kMaxSizeHint) : 0;
  return writable_slice(heap, 0, static_cast<size_t>(capacity));
}

Result build_bits(Context& context, std::span<const Segment> segments, const Term* values_and_sizes) {
  if (appends_one_field(segments, values_and_sizes)) return append_field(context, segments, values_and_sizes);
  size_t bits = 0;
  // From the end, where a construction that is not text mostly shows it.
  for (size_t index = segments.size(); index-- > 0;) {
    bits += measure_text(segments[index], values_and_sizes[2 * index], values_and_sizes[2 * index + 1]);
    if (is_rare(bits > kMaxBitstringBits)) return build_any(context, segments, values_and_sizes);
  }
  return build_text(context, segments, values_and_sizes, bits);
}

}  // namespace clause
