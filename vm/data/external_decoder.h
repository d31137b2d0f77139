// vm/data/external_decoder.h: decodes the external term format a stretch at a time, for a builtin that yields. Other
// code wants decode_external().
//
// Terms are built from the leaves up, so memory is taken only for what the input really holds, and no object points
// to a younger one even if a collection comes between two stretches.
// Threads: the one that owns the heap.
#pragma once

#include <span>

#include "bytecode/external_tags.h"
#include "vm/data/work_stack.h"

namespace clause {

// Whether the bytes, which follow the version byte, are a compressed term.
inline bool is_compressed_term(std::span<const uint8_t> bytes) {
  return !bytes.empty() && bytes[0] == static_cast<uint8_t>(ExternalTag::compressed);
}

// A binary of the term's plain encoding, or none(). `used` gets the length of the compressed one.
Term inflate_term(Heap& heap, std::span<const uint8_t> bytes, size_t& used);

class ExternalDecoder {
public:
  enum class Status : uint8_t { finished, unfinished, malformed };

  // The bytes follow the version byte, and are not compressed. `saved` is [], or from save() on the same bytes.
  ExternalDecoder(Heap& heap, std::span<const uint8_t> bytes, bool safe, Term saved = Term::nil());

  // For a signal from another node: the atoms that its header lists.
  void refer_to(std::span<const Term> atoms) { cached_atoms_ = atoms; }
  // The bytes lie in this slice, which a binary that fills most of it then shares.
  void share(Term slice) { source_ = slice; }

  // Stops soon after reading that many bytes.
  Status run(size_t byte_budget);
  Term save();

  Term result() const { return result_; }
  size_t used() const { return static_cast<size_t>(next_ - start_); }

private:
  // A term whose parts are being read.
  struct Open {
    ExternalTag tag;
    size_t parts;
    size_t missing;
  };

  bool has(size_t bytes);
  uint32_t read_number(size_t bytes);
  std::span<const uint8_t> read_bytes(size_t count);
  ExternalTag read_tag() { return static_cast<ExternalTag>(read_number(1)); }
  uint32_t read_fun_field();
  Term refuse();

  // These give none() if they open a term, or refuse the input.
  Term read_term();
  Term read_atom(ExternalTag tag);
  Term read_float(ExternalTag tag);
  Term read_big(size_t length_bytes);
  Term read_binary();
  Term read_bit_binary();
  Term read_identity(ExternalTag tag);
  Term read_export();
  Term open_fun();
  Term open_record();
  Term open(ExternalTag tag, size_t parts, size_t parts_pushed = 0);

  void push_open();
  void pop_open();
  Term close();
  Term close_record(std::span<Term> parts);

  Heap& heap_;
  const uint8_t* start_;
  const uint8_t* next_;
  const uint8_t* end_;
  std::span<const Term> cached_atoms_;
  Term source_ = Term::none();
  bool safe_;
  bool malformed_ = false;
  Open open_{ExternalTag::nil, 1, 1};  // the innermost; the outermost stands for the whole input
  TermStack enclosing_;
  TermStack parts_;
  Term result_ = Term::none();
};

}  // namespace clause
