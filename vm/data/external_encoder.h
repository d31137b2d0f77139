// vm/data/external_encoder.h: encodes the external term format a stretch at a time, for a builtin that yields. Other
// code wants encode_external().
//
// Long binaries are not copied while encoding: the output only notes where they belong.
// Threads: any that may read the term.
#pragma once

#include <string_view>
#include <vector>

#include "bytecode/external_tags.h"
#include "vm/data/atom_references.h"
#include "vm/data/external_format.h"
#include "vm/data/work_stack.h"

namespace clause {

// The whole compressed form of an encoding that starts with its version byte; empty if that would be no shorter.
std::vector<uint8_t> compress_term(std::span<const uint8_t> encoding, int level);

class ExternalEncoder {
public:
  enum class Status : uint8_t { finished, unfinished, too_large };

  // Ignores the option of compression. Either start() comes next, or `saved` is from save(). The heap is for
  // the encoder's own state.
  ExternalEncoder(Heap& heap, EncodeOptions options, Term saved = Term::nil());

  void start(Term term);
  // For a signal to another node, whose terms have no version byte, and may name atoms by their place in its header.
  void start_bare(Term term) { pending_.push(term); }
  void refer_to(AtomReferences* atoms) { atoms_ = atoms; }
  // Stops soon after that much work.
  Status run(size_t budget);
  Term save() { return pending_.save(heap_); }
  // A unit for each byte written, not counting long binaries, and for each comparison of a map's keys.
  size_t work() const { return written() + comparisons_; }

  // The output of this object alone, without that of the one it was saved from.
  size_t size() const { return written() + spliced_bytes_; }
  void copy_to(uint8_t* target) const;
  // Conses it on as binaries, last first.
  Term push_binaries(Heap& heap, Term reversed) const;

private:
  struct Splice {
    size_t offset;  // among the written bytes
    Term binary;
  };

  size_t written() const { return static_cast<size_t>(next_ - start_); }
  uint8_t* extend(size_t bytes);
  void grow(size_t bytes);
  void write_number(uint64_t number, size_t bytes);
  void write_head(ExternalTag tag, uint64_t number, size_t bytes);
  void write_bytes(std::string_view bytes);

  void visit(Term term, int depth);
  void visit_all(std::span<const Term> terms, int depth);
  void defer(Term term);
  void defer_mark(Term rest);

  void write_term(Term term, int depth);
  void write_tuple(Tuple tuple, int depth);
  void write_other(Term term, int depth);
  void write_integer(Term integer);
  void write_big(Term integer);
  void write_float(double value);
  void write_float_text(double value);
  void write_atom(Term atom);
  bool write_latin1_atom(Term atom);
  void write_list(Term list, int depth);
  void write_any_list(Term list, int depth);
  void write_elements(Term list, int depth);
  void write_map(Term map, int depth);
  void write_entries(Term state, int depth);
  void write_record(Term record, int depth);
  void write_bitstring(Term bitstring);
  void write_any_bitstring(Term bitstring);
  void write_identity(Term term);
  void write_fun(Term fun, int depth);
  void finish_fun();

  Heap& heap_;
  EncodeOptions options_;
  AtomReferences* atoms_ = nullptr;
  // Terms to encode. A none() is a mark: under it lies the rest of a list, a tuple for the rest of a large map, or []
  // for the end of a fun.
  TermStack pending_;
  struct OpenFun {
    size_t offset;  // of its size field, among the written bytes
    size_t size_before;
  };
  std::vector<OpenFun> open_funs_;
  std::vector<Splice> splices_;
  size_t spliced_bytes_ = 0;
  size_t comparisons_ = 0;
  size_t stop_at_ = 0;  // in written bytes
  bool too_large_ = false;

  static constexpr size_t kInlineBytes = 1024;
  static constexpr size_t kSpareBytes = 8;  // after the limit, so that whole words can be written
  uint8_t inline_[kInlineBytes + kSpareBytes];
  std::unique_ptr<uint8_t[]> allocated_;
  uint8_t* start_ = inline_;
  uint8_t* next_ = inline_;
  uint8_t* limit_ = inline_ + kInlineBytes;
};

}  // namespace clause
