// vm/distribution/outbox.cpp: encoding signals, choosing the next, and cutting it into fragments.
//
// Threads: as the header says.
#include "vm/distribution/outbox.h"

#include <algorithm>

#include "vm/data/external_encoder.h"
#include "vm/distribution/protocol.h"
#include "vm/memory/memory_limit.h"
#include "vm/process/messages.h"

namespace clause::distribution {
namespace {

constexpr size_t kFragmentBytes = size_t{64} * 1024;
// A packet's length has four bytes, and counts its header too.
constexpr size_t kLargestSignal = UINT32_MAX - 32;

bool encode_whole(ExternalEncoder& encoder, Term term) {
  encoder.start(term);
  return encoder.run(SIZE_MAX) == ExternalEncoder::Status::finished;
}

void append_byte(std::string& output, uint8_t byte) { output += static_cast<char>(byte); }

void append_long(std::string& output, uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) append_byte(output, static_cast<uint8_t>(number >> shift));
}

}  // namespace

std::optional<Outgoing> Outgoing::encode(Term sender, Term control, Term payload) {
  Heap scratch;
  ExternalEncoder head(scratch, {});
  ExternalEncoder rest(scratch, {});
  if (!encode_whole(head, control) || (!payload.is_none() && !encode_whole(rest, payload))) return std::nullopt;
  const size_t size = head.size() + (payload.is_none() ? 0 : rest.size() - 1);
  if (size > kLargestSignal) return std::nullopt;
  claim_memory(size);
  Outgoing signal{sender, std::make_unique_for_overwrite<char[]>(size), head.size(), size};
  auto* const target = reinterpret_cast<uint8_t*>(signal.bytes.get());
  // The end of the control message overwrites the payload's version byte.
  if (!payload.is_none()) rest.copy_to(target + head.size() - 1);
  head.copy_to(target);
  return signal;
}

void Outbox::push(Outgoing signal) {
  signal.is_large = signal.size > busy_limit.load(std::memory_order_relaxed);
  if (signal.is_large) {
    ++large_counts_[signal.sender.bits()];
  } else {
    bytes_ += signal.size;
  }
  ++size_;
  main_.push_back(std::move(signal));
}

bool Outbox::push(Term sender, Term control, Term payload, uint64_t needed_flags) {
  std::optional<Outgoing> signal = Outgoing::encode(sender, control, payload);
  if (!signal) return false;
  signal->needed_flags = needed_flags;
  push(std::move(*signal));
  return true;
}

bool Outbox::take(std::string& output) {
  while (!main_.empty() && (main_credit_ > 0 || aside_.empty())) {
    Outgoing& next = main_.front();
    if ((next.needed_flags & ~flags_) != 0) {
      drop_first(main_);
      continue;
    }
    Lane* lane = lane_of(next.sender);
    if (lane == nullptr && !next.is_large) {
      main_credit_ -= std::min({main_credit_, next.size, kFragmentBytes});
      take_from(main_, output);
      return true;
    }
    (lane != nullptr ? *lane : aside_.emplace_back()).push_back(std::move(next));
    main_.pop_front();
  }
  if (aside_.empty()) return false;
  take_from(aside_.front(), output);
  if (!aside_.front().empty()) aside_.push_back(std::move(aside_.front()));
  aside_.pop_front();
  main_credit_ = kFragmentBytes;
  return true;
}

Outbox::Lane* Outbox::lane_of(Term sender) {
  for (Lane& lane : aside_) {
    if (lane.front().sender.same_word(sender)) return &lane;
  }
  return nullptr;
}

void Outbox::take_from(Lane& lane, std::string& output) {
  write_packet(lane.front(), output);
  if (lane.front().taken == lane.front().size) drop_first(lane);
}

void Outbox::write_packet(Outgoing& signal, std::string& output) {
  const std::string_view bytes(signal.bytes.get(), signal.size);
  if (!has_flag(flags::kFragments)) {
    append_byte(output, kPassThrough);
    output += bytes.substr(0, signal.control_end);
    if (signal.size > signal.control_end) append_byte(output, kExternalVersion);
    output += bytes.substr(signal.control_end);
    signal.taken = signal.size;
    return;
  }
  // The first fragment holds the whole control message.
  const bool is_first = signal.taken == 0;
  const size_t end = std::min(signal.size, std::max(signal.taken, signal.control_end) + kFragmentBytes);
  append_byte(output, kExternalVersion);
  if (is_first && end == signal.size) {
    append_byte(output, kWholeHeader);
  } else {
    if (is_first) signal.sequence = ++last_sequence_;
    append_byte(output, is_first ? kFirstFragment : kLaterFragment);
    append_long(output, signal.sequence);
    append_long(output, 1 + (signal.size - end + kFragmentBytes - 1) / kFragmentBytes);
  }
  if (is_first) append_byte(output, 0);  // the number of cached atoms
  const size_t start = is_first ? 1 : signal.taken;
  output += bytes.substr(start, end - start);
  signal.taken = end;
}

void Outbox::drop_first(Lane& lane) {
  const Outgoing& signal = lane.front();
  if (!signal.is_large) {
    bytes_ -= signal.size;
  } else if (--large_counts_[signal.sender.bits()] == 0) {
    large_counts_.erase(signal.sender.bits());
  }
  --size_;
  lane.pop_front();
}

// The sender of a large signal waits until all of it has gone, so that nothing that it goes on to cause can overtake.
bool Outbox::is_busy_for(Term sender) const {
  return bytes_ > busy_limit.load(std::memory_order_relaxed) || large_counts_.contains(sender.bits());
}

void Outbox::resume_senders() {
  std::erase_if(waiting_, [this](Term sender) {
    if (is_busy_for(sender)) return false;
    resume_sender(sender);
    return true;
  });
}

void Outbox::clear() {
  for (const Term sender : waiting_) resume_sender(sender);
  *this = Outbox();
}

}  // namespace clause::distribution
