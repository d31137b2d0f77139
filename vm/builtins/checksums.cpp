// vm/builtins/checksums.cpp: CRC-32, Adler-32 and MD5 of iodata.
//
// Threads: the one that is running the process.

// An MD5 context has to travel as a binary, which only OpenSSL's plain struct allows.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "vm/context/yielding.h"
#include "vm/data/bit_fields.h"
#include "vm/data/iodata_walker.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

struct Word {
  static bool accepts(Term term) { return Natural::accepts(term) && term.as_small() <= UINT32_MAX; }
  explicit Word(Term term) : value(static_cast<uLong>(term.as_small())) {}
  uLong value;
};

// What a byte adds to a CRC-32, for each number of bytes that follow it.
constexpr auto kCrcTables = [] {
  constexpr uint32_t kPolynomial = 0xedb88320;
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder % 2 != 0 ? kPolynomial : 0);
      table[byte] = remainder;
    }
  }
  return tables;
}();

// A sum is made from its state as a term, takes bytes, and gives its state back.
template <uLong (*Update)(uLong, const Bytef*, z_size_t)>
struct ZlibSum : Word {
  using Word::Word;
  void add(std::span<const uint8_t> bytes) { value = Update(value, bytes.data(), bytes.size()); }
  Term state(Heap& /*heap*/) const { return natural(value); }
  Term result(Heap& heap) const { return state(heap); }
};

// zlib takes up to a hundred bytes of any input one at a time, so a short one goes eight at a time here.
uLong update_crc(uLong crc, const Bytef* bytes, z_size_t size) {
  constexpr size_t kShortestForZlib = 512;
  if (size >= kShortestForZlib) return crc32_z(crc, bytes, size);
  auto state = ~static_cast<uint32_t>(crc);
  for (; size >= 8; size -= 8, bytes += 8) {
    const uint64_t word = load_word(bytes) ^ state;
    state = 0;
#pragma GCC unroll 8
    for (size_t index = 0; index < 8; ++index) state ^= kCrcTables[index][word >> (56 - 8 * index) & 0xff];
  }
  for (; size > 0; --size) state = state >> 8 ^ kCrcTables[0][(state ^ *bytes++) & 0xff];
  return ~state;
}

using Crc32 = ZlibSum<update_crc>;
using Adler32 = ZlibSum<adler32_z>;

class Md5 {
public:
  static bool accepts(Term term) {
    return is_binary(term) && BitView::of(term).size == sizeof(MD5_CTX) * 8 && Md5(term).context_.num < MD5_CBLOCK;
  }

  Md5() { MD5_Init(&context_); }
  explicit Md5(Term state) { copy_bits(reinterpret_cast<uint8_t*>(&context_), 0, BitView::of(state)); }

  void add(std::span<const uint8_t> bytes) { MD5_Update(&context_, bytes.data(), bytes.size()); }
  Term state(Heap& heap) const {
    return make_binary(heap, std::span(reinterpret_cast<const uint8_t*>(&context_), sizeof context_));
  }
  Term result(Heap& heap) const { return state(heap); }

  Term digest(Heap& heap) {
    const NewBitstring binary = allocate_binary(heap, MD5_DIGEST_LENGTH);
    MD5_Final(binary.data, &context_);
    return binary.term;
  }

private:
  MD5_CTX context_{};
};

struct Md5Digest : Md5 {
  using Md5::Md5;
  Term result(Heap& heap) { return digest(heap); }
};

// An IodataWalker's sink that adds to a sum. Short and unaligned pieces are gathered first, since each call costs.
template <class Sum>
class SumSink {
public:
  static constexpr size_t kBitsPerStep = 16;

  static constexpr size_t kCapacity = 4096;
  using Room = std::array<uint8_t, kCapacity + sizeof(uint64_t)>;

  SumSink(Sum& sum, Room& room) : sum_(sum), gathered_(room) {}

  [[gnu::always_inline]] void byte(uint8_t value) {
    if (used_ == kCapacity) flush();
    gathered_[used_++] = value;
  }

  [[gnu::always_inline]] bool bits(BitView part, Term /*bitstring*/) {
    if (part.size % 8 != 0) return false;
    if (part.start % 8 == 0 && part.size > HeapBits::kMaxBytes * 8) {
      flush();
      sum_.add({part.data + part.start / 8, part.size / 8});
      return true;
    }
    while (part.size > 0) {
      if (used_ == kCapacity) flush();
      const size_t size = std::min(part.size, (kCapacity - used_) * 8);
      write_bits(&gathered_[used_], 0, {part.data, part.start, size});
      used_ += size / 8;
      part.start += size;
      part.size -= size;
    }
    return true;
  }

  [[gnu::always_inline]] void flush() {
    if (used_ != 0) sum_.add({gathered_.data(), std::exchange(used_, 0)});
  }

private:
  Sum& sum_;
  Room& gathered_;
  size_t used_ = 0;
};

template <class Sum>
Result continue_sum(Context& context, Term saved, Sum sum);

template <class Sum>
Result compute(Context& context, Sum sum, IodataWalker walker) {
  typename SumSink<Sum>::Room room;
  SumSink<Sum> sink(sum, room);
  const IodataWalker::Status status = walker.walk(sink, kStretch);
  if (status == IodataWalker::Status::invalid) return badarg();
  sink.flush();
  charge_steps(context, walker.steps());
  Heap& heap = context.heap;
  if (status == IodataWalker::Status::done) return sum.result(heap);
  return continue_with<continue_sum<Sum>, "erlang", "checksum_continue">(context, {walker.save(heap), sum.state(heap)});
}

template <class Sum>
Result continue_sum(Context& context, Term saved, Sum sum) {
  return compute(context, sum, IodataWalker(IodataWalker::Saved{saved}));
}

template <class Sum>
Result update(Context& context, Sum sum, Term iodata) {
  if (iodata.is(Kind::heap_bits) && is_binary(iodata)) {
    sum.add(Binary(iodata).bytes());
    return sum.result(context.heap);
  }
  return compute(context, sum, IodataWalker(iodata));
}

Result crc(Context& context, Term iodata) { return update(context, Crc32(natural(0)), iodata); }

Result crc_combine(Context& /*context*/, Word first, Word second, Word second_size) {
  return natural(crc32_combine(first.value, second.value, static_cast<z_off_t>(second_size.value)));
}

Result adler(Context& context, Term iodata) { return update(context, Adler32(natural(1)), iodata); }

Result adler_combine(Context& /*context*/, Word first, Word second, Word second_size) {
  if (second_size.value == 0) return natural(first.value);
  return natural(adler32_combine(first.value, second.value, static_cast<z_off_t>(second_size.value)));
}

Result md5(Context& context, Term iodata) { return update(context, Md5Digest(), iodata); }
Result md5_init(Context& context) { return Md5().state(context.heap); }

Result md5_final(Context& context, Md5 sum) { return sum.digest(context.heap); }

constexpr Builtin kBuiltins[] = {
    builtin<crc>("erlang", "crc32"),
    builtin<update<Crc32>>("erlang", "crc32"),
    builtin<crc_combine>("erlang", "crc32_combine"),
    builtin<adler>("erlang", "adler32"),
    builtin<update<Adler32>>("erlang", "adler32"),
    builtin<adler_combine>("erlang", "adler32_combine"),
    builtin<md5>("erlang", "md5"),
    builtin<md5_init>("erlang", "md5_init"),
    builtin<update<Md5>>("erlang", "md5_update"),
    builtin<md5_final>("erlang", "md5_final"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
