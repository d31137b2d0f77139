// vm/distribution/outbox.h: the signals that wait to go to one node, and the packets that are made of them.
//
// Signals leave in the order in which they came, except that one larger than the busy limit steps aside, with whatever
// else its sender has sent since, and goes a fragment at a time between the others. A small signal with nothing queued
// before it becomes a packet at once.
// Threads: under the connection's lock.
#pragma once

#include <atomic>
#include <deque>
#include <unordered_map>

#include "vm/distribution/atom_cache.h"
#include "vm/distribution/payload.h"
#include "vm/memory/parcel.h"
#include "vm/socket/packet_channel.h"

namespace clause::distribution {

// Senders wait while more than this many bytes do. erl's flag +zdbbl sets it.
inline constinit std::atomic<size_t> busy_limit{size_t{1} << 20};

// Until the handshake has ended nobody knows what the other node understands. A signal is dropped if that node turns
// out to lack a flag that is needed, or to have one that is unwanted.
struct Condition {
  uint64_t needed = 0;
  uint64_t unwanted = 0;
  bool holds_for(uint64_t flags) const { return (needed & ~flags) == 0 && (unwanted & flags) == 0; }
};

class Outbox {
public:
  // Nothing can be taken before the handshake has given these.
  void set_flags(uint64_t flags) { flags_ = flags; }
  bool has_flag(uint64_t flag) const { return (flags_ & flag) != 0; }
  bool may_hold(Condition condition) const { return flags_ == 0 || condition.holds_for(flags_); }

  // Gives false if the control message is too large.
  bool push(Term sender, Term control, Payload* payload = nullptr, Condition condition = {});

  // These give nothing if there is nothing, and else what is valid until the next call: some packets, or one packet
  // without its length. A connection uses only one of the two.
  PacketChannel::Output take_all();
  std::string_view take_one();
  size_t bytes() const { return made_.size() + taken_.size() - taken_start_ + queued_bytes_ + large_bytes_; }

  bool is_busy_for(Term sender) const;
  // The sender gets resume_sender() when that is no longer so, or when the outbox is cleared.
  void resume_later(Term sender) { waiting_.push_back(sender); }
  void clear();

private:
  struct Queued {
    // Appends its next bytes. If they end with a long piece of a binary, it may give that piece instead.
    std::string_view copy_to(std::string& output, size_t count, bool may_lend = false);

    Term sender;
    Condition condition;
    std::vector<Term> atoms;
    std::shared_ptr<const Parcel> parts;  // a list of binaries
    size_t control_size;
    size_t size;
    bool is_large;
    Term next_part = parts->term();
    size_t taken_of_part = 0;
    size_t taken = 0;
    uint64_t sequence = 0;
  };
  using Lane = std::deque<Queued>;

  bool has_headers() const;
  void write_at_once(const ExternalEncoder& control, const Payload* payload, std::span<const Term> atoms);
  void refill();
  bool has_room(size_t enough) const { return made_.size() < enough && lent_.empty(); }
  void take_from_main(size_t enough);
  void take_from_aside(size_t enough);
  void take_from(Lane& lane);
  void write_packet(Queued& signal);
  void drop_first(Lane& lane);
  void resume_senders();

  uint64_t flags_ = 0;
  AtomCache cache_;
  std::string made_;   // packets, which go before all that is queued
  std::string taken_;  // the packets that were made before those
  size_t taken_start_ = 0;
  bool may_lend_ = false;
  std::string_view lent_;  // the end of the last of those packets
  std::shared_ptr<const Parcel> lender_;
  bool is_turn_of_aside_ = false;
  Lane main_;
  std::unordered_map<uint64_t, Lane> aside_;  // by sender
  std::deque<uint64_t> turns_;                // of those senders
  size_t queued_bytes_ = 0;                   // of the signals that are not large
  size_t large_bytes_ = 0;
  std::unordered_map<uint64_t, size_t> large_counts_;  // by sender
  uint64_t last_sequence_ = 0;
  std::vector<Term> waiting_;
};

}  // namespace clause::distribution
