// vm/data/iolists.cpp: reading iodata and chardata in one go.
#include "vm/data/iolists.h"

#include "vm/data/iodata_walker.h"
#include "vm/memory/long_walk.h"
#include "vm/memory/refusable.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// Writes the iodata_size() bytes of valid iodata.
void copy_iodata(Term iodata, uint8_t* target) {
  BitCopier copier{target};
  IodataWalker(iodata).walk(copier);
}

}  // namespace

constexpr size_t kLongIodata = size_t{1} << 26;  // steps

std::optional<size_t> iodata_size(Term iodata) {
  BitCounter counter;
  IodataWalker::Status status = IodataWalker(iodata).walk(counter, kLongIodata);
  if (status == IodataWalker::Status::paused) {
    LongWalk::refuse_if_too_large({&iodata, 1}, LongWalk::Purpose::read);
    status = IodataWalker(iodata).walk(counter = {});
  }
  if (status != IodataWalker::Status::done) return std::nullopt;
  return counter.count / 8;
}

bool append_iodata(std::string& out, Term iodata) {
  const std::optional<size_t> size = iodata_size(iodata);
  if (!size) return false;
  const size_t start = out.size();
  reserve_or_refuse(out, *size);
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

bool append_chardata(std::string& out, Term chardata) {
  // A character may be split between binaries, so the text is checked as a whole.
  const size_t start = out.size();
  TermStack tails;
  LongWalk walk({&chardata, 1}, LongWalk::Purpose::read);
  for (Term rest = chardata;;) {
    if (rest.is_cons()) {
      walk.count(2);
      const Term head = rest.head();
      rest = rest.tail();
      if (!head.is_small()) {
        tails.push(std::exchange(rest, head));
        continue;
      }
      if (!is_code_point(head.as_small())) return false;
      reserve_or_refuse(out, kMaxUtf8Bytes);
      append_utf8(out, static_cast<uint32_t>(head.as_small()));
      continue;
    }
    if (is_binary(rest)) {
      const Binary binary(rest);
      reserve_or_refuse(out, binary.size());
      out += binary.text();
    } else if (!rest.is_nil()) {
      return false;
    }
    if (tails.empty()) break;
    rest = tails.pop();
  }
  return is_valid_utf8(std::string_view(out).substr(start));
}

}  // namespace clause
