// vm/distribution/packet_reader.h: from another node's packets to its signals. The input is never trusted.
//
// Threads: one at a time.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "vm/memory/heap.h"

namespace clause::distribution {

// The most that a packet may hold, and that all the unfinished signals of one node may hold together.
size_t input_limit();

struct Incoming {
  enum class Status : uint8_t { complete, incomplete, malformed };

  Status status;
  Term control = Term::none();
  Term payload = Term::none();  // if there is one
};

class PacketReader {
public:
  // A tick is incomplete. May throw a Refusal.
  Incoming read(Heap& heap, std::string_view packet);

private:
  struct Unfinished {
    uint64_t fragments_left;
    std::string bytes;
  };

  Incoming read_fragment(Heap& heap, std::string_view packet, bool is_first);

  std::unordered_map<uint64_t, Unfinished> unfinished_;  // by sequence
  size_t held_bytes_ = 0;
};

}  // namespace clause::distribution
