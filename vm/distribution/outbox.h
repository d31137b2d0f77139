// vm/distribution/outbox.h: the signals that wait to go to one node, and the packets that are made of them.
//
// Signals leave in the order in which they came, except that one larger than the busy limit steps aside, with whatever
// else its sender has sent since, and goes a fragment at a time between the others.
// Threads: under the connection's lock. Any thread may encode.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "vm/term/term.h"

namespace clause::distribution {

// Senders wait while more than this many bytes do. erl's flag +zdbbl sets it.
inline constinit std::atomic<size_t> busy_limit{size_t{1} << 20};

struct Outgoing {
  // Empty if the terms are too large for the protocol. The payload may be none().
  static std::optional<Outgoing> encode(Term sender, Term control, Term payload);

  Term sender;
  std::unique_ptr<char[]> bytes;  // a version byte, the control message, the payload
  size_t control_end;
  size_t size;
  uint64_t needed_flags = 0;  // it is dropped if the other node lacks one of them
  bool is_large = false;
  size_t taken = 0;
  uint64_t sequence = 0;
};

class Outbox {
public:
  // Nothing may be taken before the handshake has given these.
  void set_flags(uint64_t flags) { flags_ = flags; }
  bool has_flag(uint64_t flag) const { return (flags_ & flag) != 0; }

  void push(Outgoing signal);
  // Gives false if the terms are too large.
  bool push(Term sender, Term control, Term payload = Term::none(), uint64_t needed_flags = 0);
  // Appends one packet, or gives false.
  bool take(std::string& output);
  size_t size() const { return size_; }

  bool is_busy_for(Term sender) const;
  // The sender gets resume_sender() when that is no longer so, or when the outbox is cleared.
  void resume_later(Term sender) { waiting_.push_back(sender); }
  void resume_senders();
  void clear();

private:
  using Lane = std::deque<Outgoing>;

  Lane* lane_of(Term sender);
  void take_from(Lane& lane, std::string& output);
  void write_packet(Outgoing& signal, std::string& output);
  void drop_first(Lane& lane);

  uint64_t flags_ = 0;
  Lane main_;
  std::deque<Lane> aside_;  // one for each sender, in the order of their turns
  size_t main_credit_ = 0;  // the bytes that may go before the next of those turns
  size_t size_ = 0;
  size_t bytes_ = 0;                                   // of the signals that are not large
  std::unordered_map<uint64_t, size_t> large_counts_;  // by sender
  uint64_t last_sequence_ = 0;
  std::vector<Term> waiting_;
};

}  // namespace clause::distribution
