// vm/distribution/packet_reader.cpp: reads headers, joins fragments, and decodes the terms.
//
// Threads: one at a time.
#include "vm/distribution/packet_reader.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "bytecode/bytes.h"
#include "ports/framer.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_format.h"
#include "vm/distribution/protocol.h"
#include "vm/exec/yielding.h"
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
  if (skip_byte(packet, kPassThrough)) return read_whole(heap, packet, /*has_versions=*/true);
  if (!skip_byte(packet, kExternalVersion)) return {Status::malformed};
  if (skip_byte(packet, kFirstFragment)) return read_fragment(packet, /*is_first=*/true);
  if (skip_byte(packet, kLaterFragment)) return read_fragment(packet, /*is_first=*/false);
  if (!skip_byte(packet, kWholeHeader) || !cache_.read_header(packet, atoms_)) return {Status::malformed};
  return read_whole(heap, packet, /*has_versions=*/false);
}

Incoming PacketReader::read_whole(Heap& heap, std::string_view bytes, bool has_versions) {
  if (bytes.size() > kLongestDecodedAtOnce) {
    auto signal = std::make_unique<LongSignal>();
    if (!has_versions) signal->atoms = atoms_;
    return append(*signal, bytes) ? start_decoding(std::move(signal), has_versions) : Incoming{Status::malformed};
  }
  Bytes rest = bytecode::as_bytes(bytes);
  const Term control = take_term(heap, rest, atoms_, has_versions);
  if (control.is_none()) return {Status::malformed};
  if (rest.empty()) return {Status::complete, control};
  const Term payload = take_term(heap, rest, atoms_, has_versions);
  return {payload.is_none() ? Status::malformed : Status::complete, control, payload};
}

// The fragments of a signal are numbered down to one.
Incoming PacketReader::read_fragment(std::string_view packet, bool is_first) {
  if (packet.size() < 2 * sizeof(uint64_t)) return {Status::malformed};
  const uint64_t sequence = take_long(packet);
  const uint64_t number = take_long(packet);
  if (number == 0 || unfinished_.contains(sequence) == is_first) return {Status::malformed};
  std::unique_ptr<LongSignal>& signal = unfinished_[sequence];
  if (is_first) {
    signal = std::make_unique<LongSignal>();
    signal->fragments_left = number;
    held_bytes_ += kRecordBytes;
    if (!cache_.read_header(packet, signal->atoms)) return {Status::malformed};
  }
  if (signal->fragments_left-- != number || !append(*signal, packet)) return {Status::malformed};
  if (number > 1) return {Status::nothing};
  held_bytes_ -= kRecordBytes;
  return start_decoding(std::move(unfinished_.extract(sequence).mapped()), /*has_versions=*/false);
}

// Room is taken for the fragments to come too, on the guess that they are like this one. So nothing is copied twice,
// and a signal that will be too long is known from its first.
bool PacketReader::append(LongSignal& signal, std::string_view bytes) {
  static std::once_flag first_long_signal;
  std::call_once(first_long_signal, keep_more_freed_memory);
  const size_t size = signal.size + bytes.size();
  if (signal.bytes == nullptr || size > capacity_of(signal)) {
    const size_t to_come = std::min<uint64_t>(signal.fragments_left, limit_) * std::min(bytes.size(), kFragmentBytes);
    const size_t capacity = std::max(size + to_come, signal.fragments_left == 0 ? 0 : size + signal.size / 2);
    held_bytes_ += capacity - capacity_of(signal);
    if (held_bytes_ > limit_) return false;
    std::unique_ptr<Buffer, LongSignal::Release> larger(Buffer::create(capacity));
    if (signal.size != 0) std::memcpy(larger->data(), signal.bytes->data(), signal.size);
    signal.bytes = std::move(larger);
  }
  std::memcpy(signal.bytes->data() + signal.size, bytes.data(), bytes.size());
  signal.size = size;
  return true;
}

Incoming PacketReader::start_decoding(std::unique_ptr<LongSignal> signal, bool has_versions) {
  held_bytes_ -= capacity_of(*signal);
  Heap& heap = signal->heap;
  const Term whole = binary_from_buffer(heap, signal->bytes.release(), signal->size);
  Bytes rest = Binary(whole).bytes();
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
