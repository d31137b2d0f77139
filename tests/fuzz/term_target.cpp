// tests/fuzz/term_target.cpp: the target for the external term format, and the checks that all targets share.
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"
#include "vm/data/compare.h"
#include "vm/data/external_decoder.h"
#include "vm/data/external_format.h"
#include "vm/data/hash.h"

namespace clause::fuzz {
namespace {

// As binary_to_term/1 does when it yields, but at every few bytes.
Term decode_in_stretches(Heap& heap, bytecode::Bytes bytes) {
  const size_t stretch = 1 + bytes.size() / 8;
  for (Term saved = Term::nil();;) {
    ExternalDecoder decoder(heap, bytes, false, saved);
    const ExternalDecoder::Status status = decoder.run(stretch);
    if (status != ExternalDecoder::Status::unfinished) return decoder.result();
    saved = decoder.save();
  }
}

}  // namespace

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

void check_term(Heap& heap, Term term) {
  std::vector<uint8_t> encoded;
  require(encode_external(encoded, term), "a term can be encoded");
  const Term copy = decode_external(heap, encoded);
  require(!copy.is_none() && same(copy, term), "a term survives a round trip");
  require(compare_keys(copy, term) == 0 && hash_term(copy) == hash_term(term), "the same terms compare and hash alike");
}

bool external_term(bytecode::Bytes input) {
  Heap heap;
  const Term term = decode_external(heap, input);
  if (term.is_none()) return false;
  check_term(heap, term);
  if (!is_compressed_term(input.subspan(1))) {
    const Term resumed = decode_in_stretches(heap, input.subspan(1));
    require(!resumed.is_none() && same(resumed, term), "a term does not depend on where its decoding yields");
  }
  return true;
}

}  // namespace clause::fuzz
