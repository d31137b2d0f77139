// vm/distribution/packet_reader.h: from another node's packets to its signals. The input is never trusted.
//
// Threads: one at a time.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "vm/data/external_decoder.h"
#include "vm/distribution/atom_cache.h"

namespace clause::distribution {

// The most that a packet may hold, and that all the unfinished signals of one node may hold together.
size_t input_limit();

// A signal that is too long to be decoded in one stretch, or that comes in fragments.
struct LongSignal {
  struct Release {
    void operator()(Buffer* last) const { last->release(); }
  };

  uint64_t fragments_left = 0;
  std::vector<Term> atoms;
  std::unique_ptr<Buffer, Release> bytes;
  size_t size = 0;

  Heap heap;
  Term control = Term::none();
  std::optional<ExternalDecoder> decoder;
};

struct Incoming {
  enum class Status : uint8_t {
    complete,
    nothing,   // a tick, or a fragment that is not the last
    decoding,  // call resume(), before any other packet is read
    malformed,
  };

  Status status;
  Term control = Term::none();
  Term payload = Term::none();        // if there is one
  std::unique_ptr<LongSignal> owner;  // of the terms, unless they are on the caller's heap
};

class PacketReader {
public:
  explicit PacketReader(size_t limit) : limit_(limit) {}

  // Both may throw a Refusal.
  Incoming read(Heap& heap, std::string_view packet);
  Incoming resume();

  void clear();

private:
  Incoming read_whole(Heap& heap, std::string_view bytes, bool has_versions);
  Incoming read_fragment(std::string_view packet, bool is_first);
  bool append(LongSignal& signal, std::string_view bytes);
  Incoming start_decoding(std::unique_ptr<LongSignal> signal, bool has_versions);

  const size_t limit_;
  AtomCache cache_;
  std::vector<Term> atoms_;                                               // of the latest header
  std::unordered_map<uint64_t, std::unique_ptr<LongSignal>> unfinished_;  // by sequence
  size_t held_bytes_ = 0;
  std::unique_ptr<LongSignal> decoding_;
};

}  // namespace clause::distribution
