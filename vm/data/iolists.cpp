// vm/data/iolists.cpp: reading iodata and chardata in one go.
#include "vm/data/iolists.h"

#include "vm/data/iodata_walker.h"
#include "vm/term/utf8.h"

namespace clause {

std::optional<size_t> iodata_size(Term iodata) {
  BitCounter counter;
  if (IodataWalker(iodata).walk(counter) != IodataWalker::Status::done) return std::nullopt;
  return counter.count / 8;
}

void copy_iodata(Term iodata, uint8_t* target) {
  BitCopier copier{target};
  IodataWalker(iodata).walk(copier);
}

bool append_iodata(std::string& out, Term iodata) {
  const std::optional<size_t> size = iodata_size(iodata);
  if (!size) return false;
  const size_t start = out.size();
  out.resize(start + *size);
  copy_iodata(iodata, reinterpret_cast<uint8_t*>(out.data()) + start);
  return true;
}

Term iodata_to_binary(Heap& heap, Term iodata) {
  if (is_binary(iodata)) return stable_bitstring(heap, iodata);
  const std::optional<size_t> size = iodata_size(iodata);
  if (!size || *size > kMaxBitstringBits / 8) return Term::none();
  const NewBitstring binary = allocate_binary(heap, *size);
  copy_iodata(iodata, binary.data);
  return binary.term;
}

bool visit_iodata(Term iodata, IodataVisitor& visitor) {
  ByteRuns runs([&visitor](std::span<const uint8_t> bytes, Buffer* buffer) { visitor.visit(bytes, buffer); });
  if (IodataWalker(iodata).walk(runs) != IodataWalker::Status::done) return false;
  runs.flush();
  return true;
}

bool append_chardata(std::string& out, Term chardata) {
  // A character may be split between binaries, so the text is checked as a whole.
  const size_t start = out.size();
  TailStack tails;
  for (Term rest = chardata;;) {
    if (rest.is_cons()) {
      const Term head = rest.head();
      rest = rest.tail();
      if (!head.is_small()) {
        tails.push(std::exchange(rest, head));
        continue;
      }
      if (!is_code_point(head.as_small())) return false;
      std::array<uint8_t, kMaxUtf8Bytes> bytes;
      const size_t size = encode_utf8(static_cast<uint32_t>(head.as_small()), bytes.data());
      out.append(reinterpret_cast<const char*>(bytes.data()), size);
      continue;
    }
    if (is_binary(rest)) {
      out += Binary(rest).text();
    } else if (!rest.is_nil()) {
      return false;
    }
    if (tails.empty()) break;
    rest = tails.pop();
  }
  const size_t size = out.size() - start;
  return valid_utf8_prefix(reinterpret_cast<const uint8_t*>(out.data()) + start, size) == size;
}

}  // namespace clause
