// vm/distribution/packet_reader.cpp: reads headers, joins fragments, and decodes the terms.
//
// Threads: one at a time.
#include "vm/distribution/packet_reader.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "bytecode/bytes.h"
#include "ports/framer.h"
#include "vm/context/yielding.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_format.h"
#include "vm/distribution/protocol.h"
#include "vm/memory/memory_limit.h"
#include "vm/support/system_allocator.h"

namespace clause::distribution {
namespace {

using Bytes = std::span<const uint8_t>;
using Status = Incoming::Status;

constexpr size_t kLongestDecodedAtOnce = size_t{128} * 1024;
// What an unfinished signal costs besides its bytes.
constexpr size_t kRecordBytes = sizeof(LongSignal) + UINT8_MAX * sizeof(Term);

bool skip_byte(std::string_view& bytes, uint8_t wanted) {
  if (!bytes.starts_with(static_cast<char>(wanted))) return false;
  bytes.remove_prefix(1);
  return true;
}

uint64_t take_long(std::string_view& bytes) {
  const uint64_t number = ports::read_big_endian(bytes.substr(0, sizeof number));
  bytes.remove_prefix(sizeof number);
  return number;
}

bool is_fragment(std::string_view packet) {
  return packet.size() >= 2 + 2 * sizeof(uint64_t) && skip_byte(packet, kExternalVersion) &&
         (packet[0] == kFirstFragment || packet[0] == kLaterFragment);
}

size_t capacity_of(const LongSignal& signal) { return signal.bytes != nullptr ? signal.bytes->capacity() : 0; }

// In a packet without a header each term has a version byte, and may be compressed. Gives the bytes to decode, which
// are none if it is not valid.
Bytes after_version(Heap& heap, Bytes bytes) {
  if (bytes.empty() || bytes[0] != kExternalVersion) return {};
  if (!is_compressed_term(bytes.subspan(1))) return bytes.subspan(1);
  size_t used = 0;
  const Term plain = inflate_term(heap, bytes.subspan(1), used);
  return plain.is_none() ? Bytes() : Binary(plain).bytes();
}

// Gives none() if there is no term.
Term take_term(Heap& heap, Bytes& bytes, std::span<const Term> atoms, bool has_version) {
  size_t used = 0;
  Term term = Term::none();
  if (has_version) {
    term = decode_external(heap, bytes, {.used = &used});
  } else {
    ExternalDecoder decoder(heap, bytes, /*safe=*/false);
    decoder.refer_to(atoms);
    if (decoder.run(SIZE_MAX) == ExternalDecoder::Status::finished) term = decoder.result();
    used = decoder.used();
  }
  bytes = bytes.subspan(used);
  return term;
}

}  // namespace

size_t input_limit() { return std::min<size_t>(memory_limit() / 8, INT32_MAX); }

Incoming PacketReader::read(Heap& heap, std::string_view packet) {
  if (decoding_ != nullptr) return {Status::malformed};  // its carrier has left off, and so lost a signal
  if (packet.empty()) return {Status::nothing};
  if (is_fragment(packet) || packet.size() > kLongestDecodedAtOnce) {
    return begin_packet(packet, 0) ? end_packet() : Incoming{Status::malformed};
  }
  bool has_versions = false;
  if (!read_header(packet, atoms_, has_versions)) return {Status::malformed};
  Bytes rest = bytecode::as_bytes(packet);
  const Term control = take_term(heap, rest, atoms_, has_versions);
  if (control.is_none()) return {Status::malformed};
  if (rest.empty()) return {Status::complete, control};
  const Term payload = take_term(heap, rest, atoms_, has_versions);
  return {payload.is_none() ? Status::malformed : Status::complete, control, payload};
}

// Of a packet that is no fragment.
bool PacketReader::read_header(std::string_view& packet, std::vector<Term>& atoms, bool& has_versions) {
  has_versions = skip_byte(packet, kPassThrough);
  return has_versions ||
         (skip_byte(packet, kExternalVersion) && skip_byte(packet, kWholeHeader) && cache_.read_header(packet, atoms));
}

std::optional<std::span<char>> PacketReader::begin_packet(std::string_view start, size_t missing) {
  if (decoding_ != nullptr || filling_ != nullptr) return std::nullopt;
  filling_ = signal_for(start);
  char* const place = filling_ != nullptr ? extend(*filling_, start.size() + missing) : nullptr;
  if (place == nullptr) return std::nullopt;
  return std::span(place + start.copy(place, start.size()), missing);
}

// Takes a fragment's numbers off its front. They count down to one. Null if the fragment is not the one expected.
std::unique_ptr<LongSignal> PacketReader::signal_for(std::string_view& packet) {
  std::optional<uint64_t> sequence;
  uint64_t number = 1;
  if (is_fragment(packet)) {
    const bool is_first = packet[1] == kFirstFragment;
    packet.remove_prefix(2);
    sequence = take_long(packet);
    number = take_long(packet);
    if (number == 0 || unfinished_.contains(*sequence) == is_first) return nullptr;
    if (!is_first) {
      std::unique_ptr<LongSignal> signal = std::move(unfinished_.extract(*sequence).mapped());
      return signal->fragments_left-- == number ? std::move(signal) : nullptr;
    }
  }
  held_bytes_ += kRecordBytes;
  auto signal = std::make_unique<LongSignal>();
  signal->sequence = sequence;
  signal->fragments_left = number - 1;
  return signal;
}

// Gives the place for that many more bytes, or null if they are too many. Room is taken for the fragments to come too,
// on the guess that they are like this one. So nothing is copied twice, and a signal that will be too long is known
// from its first.
char* PacketReader::extend(LongSignal& signal, size_t count) {
  static std::once_flag first_long_signal;
  std::call_once(first_long_signal, keep_more_freed_memory);
  const size_t size = signal.size + count;
  if (signal.bytes == nullptr || size > capacity_of(signal)) {
    const size_t to_come = std::min<uint64_t>(signal.fragments_left, limit_) * std::min(count, kFragmentBytes);
    const size_t capacity = std::max(size + to_come, signal.fragments_left == 0 ? 0 : size + signal.size / 2);
    held_bytes_ += capacity - capacity_of(signal);
    if (held_bytes_ > limit_) return nullptr;
    std::unique_ptr<Buffer, LongSignal::Release> larger(Buffer::create(capacity));
    if (signal.size != 0) std::memcpy(larger->data(), signal.bytes->data(), signal.size);
    signal.bytes = std::move(larger);
  }
  return reinterpret_cast<char*>(signal.bytes->data()) + std::exchange(signal.size, size);
}

Incoming PacketReader::end_packet() {
  std::unique_ptr<LongSignal> signal = std::move(filling_);
  if (!signal->header_size) {
    std::string_view rest = bytecode::as_text({signal->bytes->data(), signal->size});
    const bool is_valid = signal->sequence ? cache_.read_header(rest, signal->atoms)
                                           : read_header(rest, signal->atoms, signal->has_versions);
    if (!is_valid) return {Status::malformed};
    signal->header_size = signal->size - rest.size();
  }
  if (signal->fragments_left == 0) return start_decoding(std::move(signal));
  const uint64_t sequence = signal->sequence.value_or(0);
  unfinished_[sequence] = std::move(signal);
  return {Status::nothing};
}

Incoming PacketReader::start_decoding(std::unique_ptr<LongSignal> signal) {
  held_bytes_ -= kRecordBytes + capacity_of(*signal);
  Heap& heap = signal->heap;
  const bool has_versions = signal->has_versions;
  const Term whole = binary_from_buffer(heap, signal->bytes.release(), signal->size);
  Bytes rest = Binary(whole).bytes().subspan(signal->header_size.value_or(0));
  signal->control = take_term(heap, rest, signal->atoms, has_versions);
  if (signal->control.is_none()) return {Status::malformed};
  if (rest.empty()) return {Status::complete, signal->control, Term::none(), std::move(signal)};
  signal->decoder.emplace(heap, has_versions ? after_version(heap, rest) : rest, /*safe=*/false);
  signal->decoder->refer_to(signal->atoms);
  if (!has_versions) signal->decoder->share(whole);
  decoding_ = std::move(signal);
  return resume();
}

Incoming PacketReader::resume() {
  if (decoding_ == nullptr) return {Status::nothing};
  const ExternalDecoder::Status status = decoding_->decoder->run(kStretch);
  if (status == ExternalDecoder::Status::unfinished) return {Status::decoding};
  if (status == ExternalDecoder::Status::malformed) return {Status::malformed};
  return {Status::complete, decoding_->control, decoding_->decoder->result(), std::move(decoding_)};
}

void PacketReader::clear() {
  unfinished_.clear();
  decoding_.reset();
  held_bytes_ = 0;
}

}  // namespace clause::distribution
