// vm/distribution/payload.h: the term that follows a control message, encoded. This is the long part of a signal, and
// so is made before any lock is taken.
//
// Threads: the one that owns the heap.
#pragma once

#include "vm/data/external_encoder.h"

namespace clause::distribution {

struct Payload {
  using Status = ExternalEncoder::Status;

  // `saved` is the encoder's, if this is not the first stretch.
  Payload(Heap& its_heap, bool uses_atom_cache, Term saved = Term::nil()) : heap(its_heap), encoder(heap, {}, saved) {
    if (uses_atom_cache) encoder.refer_to(&atoms);
  }

  // Gives too_large also for what no packet could hold.
  Status run(size_t budget) {
    constexpr size_t kLargest = UINT32_MAX - (size_t{1} << 20);
    const Status status = encoder.run(budget);
    return size() > kLargest ? Status::too_large : status;
  }
  bool encode_whole(Term term) {
    encoder.start_bare(term);
    return run(SIZE_MAX) == Status::finished;
  }

  size_t size() const { return earlier_size + encoder.size(); }
  // As binaries, last first. Long binaries of the term are among them, not copies.
  Term parts() const { return encoder.push_binaries(heap, earlier); }

  Heap& heap;
  ExternalEncoder encoder;
  AtomReferences atoms;  // which the control message adds to
  // The output of earlier stretches.
  Term earlier = Term::nil();
  size_t earlier_size = 0;
};

}  // namespace clause::distribution
