// vm/distribution/outbox.cpp: choosing the next signal, and cutting it into fragments.
//
// Threads: as the header says.
#include "vm/distribution/outbox.h"

#include <algorithm>

#include "ports/framer.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/distribution/protocol.h"
#include "vm/process/messages.h"

namespace clause::distribution {
namespace {

constexpr size_t kLengthBytes = 4;
// Packets are made of queued signals this much at a time, which stays in the processor's cache until it is written.
constexpr size_t kBatchBytes = size_t{128} * 1024;
// A shorter piece of a binary is cheaper to copy than to write by itself.
constexpr size_t kShortestLent = size_t{32} * 1024;
constexpr size_t kIdleCapacity = 4096;

void append_byte(std::string& output, uint8_t byte) { output += static_cast<char>(byte); }

void append_long(std::string& output, uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) append_byte(output, static_cast<uint8_t>(number >> shift));
}

uint8_t* extend(std::string& output, size_t count) {
  output.resize(output.size() + count);
  return reinterpret_cast<uint8_t*>(output.data() + output.size() - count);
}

// Puts the length of what `write` appends in front of that. It gives how many more bytes will follow.
template <class Write>
void append_packet(std::string& output, Write write) {
  const size_t start = output.size();
  output.append(kLengthBytes, '\0');
  size_t length = write();
  length += output.size() - start - kLengthBytes;
  for (size_t index = kLengthBytes; index-- > 0; length >>= 8) output[start + index] = static_cast<char>(length);
}

Term reversed_onto(Heap& heap, Term list, Term tail) {
  for (const Term element : ListElements(list)) tail = heap.cons(element, tail);
  return tail;
}

}  // namespace

std::string_view Outbox::Queued::copy_to(std::string& output, size_t count, bool may_lend) {
  taken += count;
  std::string_view lent;
  while (count > 0) {
    const BitView part = BitView::of(next_part.head());
    const size_t length = std::min(count, part.size / 8 - taken_of_part);
    const BitView piece{part.data, part.start + 8 * taken_of_part, 8 * length};
    const std::string_view bytes(reinterpret_cast<const char*>(piece.data + piece.start / 8), length);
    if (piece.start % 8 != 0) {
      copy_bits(extend(output, length), 0, piece);
    } else if (may_lend && length == count && length >= kShortestLent) {
      lent = bytes;
    } else {
      output.append(bytes);
    }
    count -= length;
    taken_of_part += length;
    if (taken_of_part < part.size / 8) continue;
    taken_of_part = 0;
    next_part = next_part.tail();
  }
  return lent;
}

bool Outbox::has_headers() const { return has_flag(flags::kFragments | flags::kAtomCache); }

bool Outbox::push(Term sender, Term control, Payload* payload, Condition condition) {
  if (!may_hold(condition)) return true;
  Heap scratch;
  Payload head(scratch, /*uses_atom_cache=*/false);
  AtomReferences& references = payload != nullptr ? payload->atoms : head.atoms;
  if (has_flag(flags::kAtomCache)) head.encoder.refer_to(&references);
  if (!head.encode_whole(control)) return false;
  const std::span<const Term> atoms =
      references.atoms().first(has_flag(flags::kAtomCache) ? references.atoms().size() : 0);
  const size_t size = head.size() + (payload != nullptr ? payload->size() : 0);
  const bool is_large = size > std::max(busy_limit.load(std::memory_order_relaxed), kFragmentBytes);
  if (size <= 2 * kShortestLent && has_headers() && main_.empty() && !aside_.contains(sender.bits()) &&
      (payload == nullptr || payload->earlier.is_nil())) {
    write_at_once(head.encoder, payload, atoms);
    return true;
  }
  const Term rest = payload != nullptr ? reversed_onto(scratch, payload->parts(), Term::nil()) : Term::nil();
  main_.push_back({sender,
                   condition,
                   {atoms.begin(), atoms.end()},
                   std::make_shared<const Parcel>(reversed_onto(scratch, head.parts(), rest)),
                   head.size(),
                   size,
                   is_large});
  (is_large ? large_bytes_ : queued_bytes_) += size;
  if (is_large) ++large_counts_[sender.bits()];
  return true;
}

void Outbox::write_at_once(const ExternalEncoder& control, const Payload* payload, std::span<const Term> atoms) {
  append_packet(made_, [&] {
    append_byte(made_, kExternalVersion);
    append_byte(made_, kWholeHeader);
    cache_.write_header(atoms, made_);
    uint8_t* const target = extend(made_, control.size() + (payload != nullptr ? payload->size() : 0));
    control.copy_to(target);
    if (payload != nullptr) payload->encoder.copy_to(target + control.size());
    return size_t{0};
  });
}

PacketChannel::Output Outbox::take_all() {
  may_lend_ = true;
  refill();
  taken_start_ = taken_.size();
  resume_senders();
  return {taken_, lent_};
}

std::string_view Outbox::take_one() {
  if (taken_start_ == taken_.size()) refill();
  if (taken_.empty()) return {};
  const std::string_view rest = std::string_view(taken_).substr(taken_start_);
  const size_t length = ports::read_big_endian(rest.substr(0, kLengthBytes));
  taken_start_ += kLengthBytes + length;
  resume_senders();
  return rest.substr(kLengthBytes, length);
}

// Those that have stepped aside get about as many bytes as all the others. Nothing can follow a piece that is lent, so
// they go first if they have missed their turn for that reason.
void Outbox::refill() {
  lent_ = {};
  lender_.reset();
  if (flags_ != 0) {
    if (is_turn_of_aside_) take_from_aside(kBatchBytes);
    const bool is_turn_of_main = lent_.empty();
    take_from_main(made_.size() + kBatchBytes);
    is_turn_of_aside_ = is_turn_of_main && !lent_.empty();
    take_from_aside(std::max(kBatchBytes, 2 * made_.size()));
  }
  taken_.clear();
  taken_start_ = 0;
  taken_.swap(made_);
  if (!taken_.empty()) return;
  for (std::string* idle : {&made_, &taken_}) {
    if (idle->capacity() > kIdleCapacity) idle->shrink_to_fit();
  }
}

void Outbox::take_from_main(size_t enough) {
  while (!main_.empty() && has_room(enough)) {
    Queued& next = main_.front();
    const uint64_t sender = next.sender.bits();
    if (!next.condition.holds_for(flags_)) {
      drop_first(main_);
    } else if (!next.is_large && !aside_.contains(sender)) {
      take_from(main_);
    } else {
      if (!aside_.contains(sender)) turns_.push_back(sender);
      aside_[sender].push_back(std::move(next));
      main_.pop_front();
    }
  }
}

// Only the first few senders take turns, since the other node must hold every signal that has begun. One that has
// finished a signal goes to the back.
void Outbox::take_from_aside(size_t enough) {
  constexpr size_t kMostUnderWay = 4;
  while (!turns_.empty() && has_room(enough)) {
    const uint64_t sender = turns_.front();
    Lane& lane = aside_.at(sender);
    take_from(lane);
    turns_.pop_front();
    if (lane.empty()) {
      aside_.erase(sender);
    } else {
      const size_t place = lane.front().taken == 0 ? turns_.size() : std::min(turns_.size(), kMostUnderWay - 1);
      turns_.insert(turns_.begin() + static_cast<ptrdiff_t>(place), sender);
    }
  }
}

void Outbox::take_from(Lane& lane) {
  Queued& signal = lane.front();
  append_packet(made_, [&] {
    write_packet(signal);
    return lent_.size();
  });
  if (!lent_.empty()) lender_ = signal.parts;
  if (signal.taken == signal.size) drop_first(lane);
}

void Outbox::write_packet(Queued& signal) {
  if (!has_headers()) {
    append_byte(made_, kPassThrough);
    append_byte(made_, kExternalVersion);
    signal.copy_to(made_, signal.control_size);
    if (signal.size > signal.taken) append_byte(made_, kExternalVersion);
    signal.copy_to(made_, signal.size - signal.taken);
    return;
  }
  // The first fragment holds the whole control message.
  const bool is_first = signal.taken == 0;
  const size_t most = has_flag(flags::kFragments) ? kFragmentBytes : signal.size;
  const size_t end = std::min(signal.size, std::max(signal.taken, signal.control_size) + most);
  append_byte(made_, kExternalVersion);
  if (is_first && end == signal.size) {
    append_byte(made_, kWholeHeader);
  } else {
    if (is_first) signal.sequence = ++last_sequence_;
    append_byte(made_, is_first ? kFirstFragment : kLaterFragment);
    append_long(made_, signal.sequence);
    append_long(made_, 1 + (signal.size - end + kFragmentBytes - 1) / kFragmentBytes);
  }
  if (is_first) cache_.write_header(signal.atoms, made_);
  lent_ = signal.copy_to(made_, end - signal.taken, may_lend_);
}

void Outbox::drop_first(Lane& lane) {
  const Queued& signal = lane.front();
  (signal.is_large ? large_bytes_ : queued_bytes_) -= signal.size;
  if (signal.is_large && --large_counts_[signal.sender.bits()] == 0) large_counts_.erase(signal.sender.bits());
  lane.pop_front();
}

// The sender of a large signal waits until all of it has gone, so that nothing that it goes on to cause can overtake.
bool Outbox::is_busy_for(Term sender) const {
  return bytes() - large_bytes_ > busy_limit.load(std::memory_order_relaxed) ||
         (large_bytes_ != 0 && large_counts_.contains(sender.bits()));
}

void Outbox::resume_senders() {
  std::erase_if(waiting_, [this](Term sender) {
    if (is_busy_for(sender)) return false;
    resume_sender(sender);
    return true;
  });
}

// What has been taken stays, since the controller may be writing it.
void Outbox::clear() {
  for (const Term sender : std::exchange(waiting_, {})) resume_sender(sender);
  std::string().swap(made_);
  taken_start_ = taken_.size();
  main_.clear();
  aside_.clear();
  turns_.clear();
  large_counts_.clear();
  queued_bytes_ = large_bytes_ = 0;
}

}  // namespace clause::distribution
