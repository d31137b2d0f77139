// vm/distribution/packet_reader.cpp: reads headers, joins fragments, and decodes the terms.
//
// Threads: one at a time.
#include "vm/distribution/packet_reader.h"

#include <algorithm>

#include "bytecode/bytes.h"
#include "vm/data/external_decoder.h"
#include "vm/data/external_format.h"
#include "vm/distribution/protocol.h"
#include "vm/memory/memory_limit.h"

namespace clause::distribution {
namespace {

using Status = Incoming::Status;

// What an unfinished signal costs besides its bytes.
constexpr size_t kRecordBytes = 128;

bool skip_byte(std::string_view& bytes, uint8_t wanted) {
  if (!bytes.starts_with(static_cast<char>(wanted))) return false;
  bytes.remove_prefix(1);
  return true;
}

uint64_t take_long(std::string_view& bytes) {
  uint64_t number = 0;
  for (const char byte : bytes.substr(0, sizeof number)) number = number << 8 | static_cast<uint8_t>(byte);
  bytes.remove_prefix(sizeof number);
  return number;
}

// Gives none() if there is no term.
Term take_term(Heap& heap, std::string_view& bytes, bool has_version) {
  if (has_version) {
    size_t used = 0;
    const Term term = decode_external(heap, bytecode::as_bytes(bytes), {.used = &used});
    bytes.remove_prefix(used);
    return term;
  }
  ExternalDecoder decoder(heap, bytecode::as_bytes(bytes), false);
  if (decoder.run(SIZE_MAX) != ExternalDecoder::Status::finished) return Term::none();
  bytes.remove_prefix(decoder.used());
  return decoder.result();
}

Incoming read_terms(Heap& heap, std::string_view bytes, bool have_versions) {
  const Term control = take_term(heap, bytes, have_versions);
  if (control.is_none()) return {Status::malformed};
  if (bytes.empty()) return {Status::complete, control};
  const Term payload = take_term(heap, bytes, have_versions);
  return {payload.is_none() ? Status::malformed : Status::complete, control, payload};
}

// No atom cache has been agreed on, so a header must list no atoms.
Incoming read_after_header(Heap& heap, std::string_view bytes) {
  return skip_byte(bytes, 0) ? read_terms(heap, bytes, false) : Incoming{Status::malformed};
}

}  // namespace

size_t input_limit() { return std::min<size_t>(memory_limit() / 8, INT32_MAX); }

Incoming PacketReader::read(Heap& heap, std::string_view packet) {
  if (packet.empty()) return {Status::incomplete};
  if (skip_byte(packet, kPassThrough)) return read_terms(heap, packet, true);
  if (!skip_byte(packet, kExternalVersion)) return {Status::malformed};
  if (skip_byte(packet, kWholeHeader)) return read_after_header(heap, packet);
  if (skip_byte(packet, kFirstFragment)) return read_fragment(heap, packet, true);
  if (skip_byte(packet, kLaterFragment)) return read_fragment(heap, packet, false);
  return {Status::malformed};
}

// The fragments of a signal are numbered down to one.
Incoming PacketReader::read_fragment(Heap& heap, std::string_view packet, bool is_first) {
  if (packet.size() < 2 * sizeof(uint64_t)) return {Status::malformed};
  const uint64_t sequence = take_long(packet);
  const uint64_t number = take_long(packet);
  const auto [entry, is_new] = unfinished_.try_emplace(sequence, Unfinished{number});
  Unfinished& signal = entry->second;
  held_bytes_ += packet.size() + (is_new ? kRecordBytes : 0);
  if (is_new != is_first || number == 0 || number != signal.fragments_left || held_bytes_ > input_limit()) {
    return {Status::malformed};
  }
  signal.bytes += packet;
  if (--signal.fragments_left > 0) return {Status::incomplete};
  const std::string bytes = std::move(signal.bytes);
  unfinished_.erase(entry);
  held_bytes_ -= bytes.size() + kRecordBytes;
  return read_after_header(heap, bytes);
}

}  // namespace clause::distribution
