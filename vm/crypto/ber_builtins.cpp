// vm/crypto/ber_builtins.cpp: splits BER (X.690) into its tags and values, which is much of reading a certificate.
//
// Threads: any.
#include "vm/crypto/operation.h"
#include "vm/data/work_stack.h"
#include "vm/term/shorthands.h"

namespace clause::crypto {
namespace {

constexpr uint8_t kConstructed = 0x20;
constexpr uint8_t kLongTag = 0x1f;
constexpr uint8_t kMore = 0x80;  // of a tag's number, or of a length
constexpr int kClassShift = 16;

class BerReader {
public:
  BerReader(Heap& heap, ByteSpan bytes) : heap_(heap), bytes_(bytes) {}

  // Gives {Element, BytesRead}, or {invalid, Reason, Position}.
  Term read() {
    try {
      do {
        read_element();
        while (!open_.empty() && leave_finished()) close();
      } while (!open_.empty());
    } catch (const Fault& fault) {
      return heap_.tuple("invalid"_atom, fault.reason, natural(fault.position));
    }
    return heap_.tuple(elements_.pop(), natural(position_));
  }

private:
  struct Fault {
    Term reason;
    size_t position;
  };

  // A constructed value whose elements are being read.
  struct Open {
    Term tag;
    size_t first_element;
    size_t end;  // with no length given, that of the enclosing value
    bool has_length;
  };

  size_t left() { return (open_.empty() ? bytes_.size() : open_.top().end) - position_; }

  void read_element() {
    if (left() < 2) throw Fault{"invalid_value"_atom, position_};
    const bool is_constructed = (bytes_[position_] & kConstructed) != 0;
    const Term tag = read_tag();
    const std::optional<size_t> length = read_length();
    if (is_constructed) {
      open_.push({tag, elements_.size(), position_ + (length ? *length : left()), length.has_value()});
      return;
    }
    if (!length) throw Fault{"invalid_length"_atom, position_};
    elements_.push(heap_.tuple(tag, make_binary(heap_, bytes_.subspan(position_, *length))));
    position_ += *length;
  }

  Term read_tag() {
    const uint8_t* start = &bytes_[position_];
    int64_t number = start[0] & kLongTag;
    size_t size = 1;
    if (number == kLongTag) {
      if (left() < 3) throw Fault{"invalid_value"_atom, position_};
      size = (start[1] & kMore) != 0 ? 3 : 2;
      if ((start[size - 1] & kMore) != 0) throw Fault{"invalid_tag"_atom, position_ + 2};
      number = size == 2 ? start[1] : (start[1] & ~kMore) << 7 | start[2];
    }
    position_ += size;
    return Term::small((start[0] >> 6) << kClassShift | number);
  }

  // Empty for the indefinite form.
  std::optional<size_t> read_length() {
    if (left() == 0) throw Fault{"invalid_length"_atom, position_};
    const uint8_t first = bytes_[position_];
    const size_t digits = first > kMore ? first - kMore : 0;
    if (digits >= left()) throw Fault{"invalid_length"_atom, position_};
    ++position_;
    if (first == kMore) return std::nullopt;
    size_t length = digits == 0 ? first : 0;
    for (const uint8_t digit : bytes_.subspan(position_, digits)) length = std::min(length << 8 | digit, bytes_.size());
    position_ += digits;
    if (length > left()) throw Fault{"invalid_value"_atom, position_ - 1};
    return length;
  }

  // Whether the innermost open value ends here. Its end mark, if it has one, is passed.
  bool leave_finished() {
    if (open_.top().has_length) return left() == 0;
    if (left() < 2) throw Fault{"invalid_length"_atom, position_};
    if (bytes_[position_] != 0 || bytes_[position_ + 1] != 0) return false;
    position_ += 2;
    return true;
  }

  void close() {
    const Open value = open_.pop();
    Term list = Term::nil();
    while (elements_.size() > value.first_element) list = heap_.cons(elements_.pop(), list);
    elements_.push(heap_.tuple(value.tag, list));
  }

  Heap& heap_;
  ByteSpan bytes_;
  size_t position_ = 0;
  WorkStack<Open> open_;
  WorkStack<Term> elements_;
};

Result read_ber(Context& context, Term binary) {
  constexpr Nanoseconds kCostPerKilobyte = 2000;
  const Bytes data(binary, Bytes::kPlainly);
  const auto read = [](Heap& heap, ByteSpan bytes) { return BerReader(heap, bytes).read(); };
  return compute(context, cost_of(data.size(), kCostPerKilobyte), read, data);
}

constexpr Builtin kBuiltins[] = {operation<read_ber, "read_ber">()};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::crypto
