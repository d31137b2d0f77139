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

  std::optional<uint64_t> sequence;  // if it comes in fragments
  uint64_t fragments_left = 1;
  std::optional<size_t> header_size;  // known once the first packet is whole
  bool has_versions = false;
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

  // These may throw a Refusal.
  Incoming read(Heap& heap, std::string_view packet);
  // In place of read(), as in PacketChannel. Gives nothing if the packet is malformed.
  std::optional<std::span<char>> begin_packet(std::string_view start, size_t missing);
  Incoming end_packet();
  Incoming resume();

  void clear();

private:
  bool read_header(std::string_view& packet, std::vector<Term>& atoms, bool& has_versions);
  std::unique_ptr<LongSignal> signal_for(std::string_view& packet);
  char* extend(LongSignal& signal, size_t count);
  Incoming start_decoding(std::unique_ptr<LongSignal> signal);

  const size_t limit_;
  AtomCache cache_;
  std::vector<Term> atoms_;                                               // of the latest header
  std::unordered_map<uint64_t, std::unique_ptr<LongSignal>> unfinished_;  // by sequence
  size_t held_bytes_ = 0;
  std::unique_ptr<LongSignal> filling_;  // outlasts clear(), since the port may be reading into it
  std::unique_ptr<LongSignal> decoding_;
};

}  // namespace clause::distribution
