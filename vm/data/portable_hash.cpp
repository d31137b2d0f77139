// vm/data/portable_hash.cpp: erlang:phash2 and erlang:phash. Programs store these values and compare them between
// machines, so every constant and quirk here is part of the language. Native records are the exception: OTP's hash of
// them depends on the order in which it met their atoms.
#include "vm/data/portable_hash.h"

#include <utility>
#include <vector>

#include "vm/data/bitstrings.h"
#include "vm/data/external_identities.h"
#include "vm/data/hash.h"
#include "vm/data/limbs.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/data/record_layout.h"
#include "vm/memory/long_walk.h"
#include "vm/term/callable.h"

namespace clause {
namespace {

constexpr uint32_t kGoldenRatio = 0x9e3779b9;

// Each type is salted with its own multiple of the golden ratio.
constexpr uint32_t kSmallSalt = 1, kNilSalt = 2, kAtomSalt = 3, kStringSalt = 4, kPidSalt = 5, kPortSalt = 6;
constexpr uint32_t kReferenceSalt = 7, kTupleSalt = 9, kNegativeSalt = 10, kPositiveSalt = 11, kFloatSalt = 12;
constexpr uint32_t kBinarySalt = 13, kExportSalt = 14, kOddBitsSalt = 15, kMapSalt = 16, kEntriesSalt = 19;
constexpr uint32_t kRecordSalt = 23, kFunSalt = kSmallSalt;

constexpr int64_t kEndOfEntry = 0, kEndOfMap = 1;

// The state of Bob Jenkins's lookup2.
struct Lookup2 {
  void round(int right, int left, int last_right) {
    first = (first - second - third) ^ third >> right;
    second = (second - third - first) ^ first << left;
    third = (third - first - second) ^ second >> last_right;
  }
  void mix() {
    round(13, 8, 13);
    round(12, 16, 5);
    round(3, 10, 15);
  }

  uint32_t first, second, third;
};

uint32_t little_endian(const uint8_t* bytes) {
  return bytes[0] | uint32_t{bytes[1]} << 8 | uint32_t{bytes[2]} << 16 | uint32_t{bytes[3]} << 24;
}

uint32_t hash_bytes(std::span<const uint8_t> bytes, uint32_t seed) {
  constexpr size_t kBlock = 12;
  Lookup2 state{kGoldenRatio, kGoldenRatio, seed};
  const auto add_block = [&state](const uint8_t* block, uint32_t last_word) {
    state.first += little_endian(block);
    state.second += little_endian(block + 4);
    state.third += last_word;
    state.mix();
  };
  const auto size = static_cast<uint32_t>(bytes.size());
  for (; bytes.size() >= kBlock; bytes = bytes.subspan(kBlock)) add_block(bytes.data(), little_endian(&bytes[8]));
  uint8_t rest[kBlock]{};
  std::copy(bytes.begin(), bytes.end(), rest);
  add_block(rest, size + (little_endian(rest + 8) << 8));
  return state.third;
}

// Weinberger's hash, over Latin-1 where the text has such characters and over UTF-8 elsewhere.
uint32_t atom_hash(Term atom) {
  const std::string_view text = atom_text(atom);
  uint32_t hash = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<uint8_t>(text[at]);
    if ((byte & 0xfe) == 0xc2) byte = static_cast<uint8_t>(byte << 6 | (text[++at] & 0x3f));
    hash = (hash << 4) + byte;
    const uint32_t top = hash & 0xf0000000;
    hash ^= top ^ top >> 24;
  }
  return hash;
}

// A bitstring as whole bytes, and the value of the bits that are left over.
class SplitBits {
public:
  explicit SplitBits(BitView bits) : bytes(bits.data + bits.start / 8, bits.size / 8), odd_size(bits.size % 8) {
    if (bits.start % 8 != 0) {
      copy_.resize(bytes_for(bits.size));
      copy_bits(copy_.data(), 0, bits);
      bytes = {copy_.data(), bytes.size()};
    }
    if (odd_size != 0) odd_value = bytes.data()[bytes.size()] >> (8 - odd_size);
  }

  std::span<const uint8_t> bytes;
  uint32_t odd_size;
  uint32_t odd_value = 0;

private:
  std::vector<uint8_t> copy_;
};

// Both zeros hash alike.
uint64_t float_bits(Term term) { return term.as_float() == 0 ? 0 : std::bit_cast<uint64_t>(term.as_float()); }

class LegacyHasher {
public:
  uint32_t run(Term term) {
    pending_.push({Step::term, term});
    LongWalk walk({&term, 1}, LongWalk::Purpose::read);
    while (!pending_.empty()) {
      walk.count(1);
      const auto [step, subject] = pending_.pop();
      if (step == Step::term) add(subject);
      if (step == Step::list_rest) add_list(subject);
      if (step == Step::end_of_list) hash_ *= kListEnd;
      if (step == Step::end_of_tuple) fold(kTuple, Tuple(subject).arity());
    }
    return hash_;
  }

private:
  // Primes a little above 2^28, named for their first use.
  static constexpr uint32_t kAtom = 268440163, kDigit = 268439161, kPositive = 268435459, kNegative = 268436141;
  static constexpr uint32_t kPid = 268438633, kFloat = 268437017, kListEnd = 268437511, kTuple = 268439627;
  static constexpr uint32_t kFun = 268440479, kExport = 268440577, kOddBits = 268440581, kMap = 268440593;
  static constexpr uint32_t kMapOffset = 268440611;

  enum class Step : uint8_t { term, list_rest, end_of_list, end_of_tuple };
  struct Pending {
    Step step;
    Term subject;
  };

  void fold(uint32_t prime, uint64_t value) { hash_ = hash_ * prime + static_cast<uint32_t>(value); }
  void fold_bytes(uint32_t prime, uint64_t value, size_t bytes) {
    for (size_t index = 0; index < bytes; ++index) fold(prime, value >> 8 * index & 0xff);
  }
  void defer(std::span<const Term> terms) {
    for (size_t index = terms.size(); index-- > 0;) pending_.push({Step::term, terms[index]});
  }

  void add(Term term) {
    if (term.is_nil()) return fold(kPositive, 1);
    if (term.is_atom()) return fold(kAtom, atom_hash(term));
    if (term.is_cons()) return add_list(term);
    if (term.is_integer()) return add_integer(term);
    if (term.is_float()) return fold(kFloat, float_bits(term) ^ float_bits(term) >> 32);
    if (term.is_bitstring()) return add_bits(SplitBits(BitView::of(term)));
    if (term.is_map() || term.is_record()) return fold(kMap, kMapOffset + portable_hash(term));
    if (term.is_fun()) return add_fun(term.as<Fun>());
    if (!term.is_tuple()) return add_identity(identity_of(term));
    pending_.push({Step::end_of_tuple, term});
    defer(Tuple(term).elements());
  }

  void add_list(Term list) {
    for (; list.is_cons() && is_byte(list.head()); list = list.tail()) {
      fold(kDigit, static_cast<uint8_t>(list.head().as_small()));
    }
    pending_.push(list.is_cons() ? Pending{Step::list_rest, list.tail()} : Pending{Step::end_of_list, list});
    pending_.push({Step::term, list.is_cons() ? list.head() : list});
  }

  void add_integer(Term integer) {
    const Limbs magnitude(integer);
    const std::span<const uint64_t> limbs(magnitude.data, std::max<size_t>(magnitude.size, 1));  // zero counts as one
    for (const uint64_t limb : limbs.first(limbs.size() - 1)) fold_bytes(kDigit, limb, 8);
    fold_bytes(kDigit, limbs.back(), limbs.back() > UINT32_MAX ? 8 : 4);
    hash_ *= is_negative(integer) ? kNegative : kPositive;
  }

  void add_bits(const SplitBits& bits) {
    for (const uint8_t byte : bits.bytes) fold(kAtom, byte);
    if (bits.odd_size != 0) {
      fold(kAtom, bits.odd_value);
      fold(kOddBits, bits.odd_size);
    }
    fold(kNegative, bits.bytes.size());
  }

  void add_fun(Fun& fun) {
    const bool is_export = fun.target->type == Callable::Type::exported;
    fold(is_export ? kExport : kFun, is_export ? fun.arity() : fun.environment().size());
    fold(kAtom, atom_hash(fun.target->module_name));
    if (is_export) return fold(kAtom, atom_hash(fun.target->name));
    fold(kDigit, static_cast<const Lambda*>(fun.target)->index);
    fold(kDigit, static_cast<const Lambda*>(fun.target)->old_unique);
    defer(fun.environment());
  }

  void add_identity(const Identity& identity) {
    const bool is_pid = identity.type == Identity::Type::pid;
    if (identity.type == Identity::Type::port && identity.words[1] != 0) fold_bytes(kExport, identity.words[1], 4);
    fold_bytes(is_pid ? kPid : kTuple, identity.words[0], 4);
    hash_ *= is_pid ? kFloat : kFun;
  }

  WorkStack<Pending> pending_;
  uint32_t hash_ = 0;
};

}  // namespace

PortableHasher::PortableHasher(Term saved) : pending_(saved) {
  if (saved.is_nil()) return;
  hash_ = static_cast<uint32_t>(pending_.pop().as_small());
  entries_hash_ = static_cast<uint32_t>(pending_.pop().as_small());
}

Term PortableHasher::save(Heap& heap) {
  pending_.push(Term::small(entries_hash_));
  pending_.push(Term::small(hash_));
  return pending_.save(heap);
}

bool PortableHasher::run(int64_t& budget) {
  for (budget_ = budget; budget_ > 0 && !pending_.empty(); --budget_) {
    const Term term = pending_.pop();
    if (term.is_none()) {
      end_of(pending_.pop().as_small());
    } else {
      add(term);
    }
  }
  budget = budget_;
  return pending_.empty();
}

// Takes the low 32 bits of each number.
void PortableHasher::mix(uint64_t first, uint64_t second, uint32_t salt) {
  salt *= kGoldenRatio;
  Lookup2 state{salt + static_cast<uint32_t>(first), salt + static_cast<uint32_t>(second), hash_};
  state.mix();
  hash_ = state.third;
}

void PortableHasher::push_mark(int64_t mark) {
  pending_.push(Term::small(mark));
  pending_.push(Term::none());
}

void PortableHasher::end_of(int64_t mark) {
  if (mark == kEndOfEntry) {
    entries_hash_ ^= std::exchange(hash_, 0);
    return;
  }
  hash_ = static_cast<uint32_t>(pending_.pop().as_small());
  mix(entries_hash_, 0, kEntriesSalt);
  entries_hash_ = static_cast<uint32_t>(pending_.pop().as_small());
}

void PortableHasher::add(Term term) {
  if (term.is_integer()) return add_integer(term);
  if (term.is_cons()) return add_list(term);
  if (term.is_atom() && hash_ != 0) return mix(atom_hash(term), 0, kAtomSalt);
  if (term.is_nil() && hash_ != 0) return mix(2, 0, kNilSalt);
  if (term.is_atom() || term.is_nil()) {
    constexpr uint32_t kLeadingNil = 3468870702;
    hash_ = term.is_nil() ? kLeadingNil : atom_hash(term);
    return;
  }
  if (term.is_tuple()) {
    mix(Tuple(term).arity(), 0, kTupleSalt);
    return pending_.push_reversed(Tuple(term).elements());
  }
  if (term.is_record()) {
    auto& record = term.as<Record>();
    mix(record.size(), 0, kRecordSalt);
    return pending_.push_reversed({&record.definition, 1 + record.size()});
  }
  if (term.is_bitstring()) return add_bits(BitView::of(term));
  if (term.is_float()) return mix(float_bits(term) >> 32, float_bits(term), kFloatSalt);
  if (term.is_map()) return add_map(term);
  if (term.is_fun()) return add_fun(term.as<Fun>());
  add_identity(term);
}

void PortableHasher::add_integer(Term integer) {
  // The smalls of a 32-bit machine.
  constexpr int64_t kShortLimit = 1 << 27;
  if (integer.is_small() && integer.as_small() >= -kShortLimit && integer.as_small() < kShortLimit) {
    if (integer.as_small() < 0) mix(static_cast<uint64_t>(-integer.as_small()), 0, kSmallSalt);
    return mix(static_cast<uint64_t>(integer.as_small()), 0, kSmallSalt);
  }
  const Limbs magnitude(integer);
  for (const uint64_t limb : magnitude.span()) {
    mix(limb, limb >> 32, is_negative(integer) ? kNegativeSalt : kPositiveSalt);
    --budget_;
  }
}

// Leading bytes go in four at a time.
void PortableHasher::add_list(Term list) {
  do {
    uint32_t word = 0;
    size_t count = 0;
    for (; count < sizeof word && list.is_cons() && is_byte(list.head()); list = list.tail(), ++count) {
      word = word << 8 | static_cast<uint32_t>(list.head().as_small());
    }
    if (count == 0) {
      pending_.push(list.tail());
      return pending_.push(list.head());
    }
    mix(word, 0, kStringSalt);
  } while (list.is_cons() && --budget_ > 0);
  pending_.push(list);
}

void PortableHasher::add_map(Term map) {
  mix(map_size(map), 0, kMapSalt);
  if (map_size(map) == 0) return;
  pending_.push(Term::small(std::exchange(entries_hash_, 0)));
  pending_.push(Term::small(std::exchange(hash_, 0)));
  push_mark(kEndOfMap);
  for (const auto [key, value] : Map(map)) {
    push_mark(kEndOfEntry);
    pending_.push(value);
    pending_.push(key);
  }
}

void PortableHasher::add_bits(BitView bits) {
  hash_ += kBinarySalt * kGoldenRatio;
  if (bits.size == 0) return;
  const SplitBits split(bits);
  hash_ = hash_bytes(split.bytes, hash_);
  if (split.odd_size != 0) mix(split.odd_size, split.odd_value, kOddBitsSalt);
  budget_ -= static_cast<int64_t>(split.bytes.size() / sizeof(Term));
}

void PortableHasher::add_fun(Fun& fun) {
  if (fun.target->type == Callable::Type::exported) {
    mix(fun.arity(), atom_hash(fun.target->module_name), kFunSalt);
    return mix(atom_hash(fun.target->name), 0, kExportSalt);
  }
  const auto& lambda = static_cast<const Lambda&>(*fun.target);
  mix(fun.environment().size(), atom_hash(lambda.module_name), kFunSalt);
  mix(lambda.index, lambda.old_unique, kFunSalt);
  pending_.push_reversed(fun.environment());
}

void PortableHasher::add_identity(Term term) {
  const Identity identity = identity_of(term);
  if (identity.type == Identity::Type::port) return mix(identity.words[0], identity.words[1], kPortSalt);
  mix(identity.words[0], 0, identity.type == Identity::Type::pid ? kPidSalt : kReferenceSalt);
}

uint32_t portable_hash(Term term) {
  PortableHasher hasher;
  hasher.start(term);
  constexpr int64_t kStretch = 4096;
  LongWalk walk({&term, 1}, LongWalk::Purpose::read);
  for (int64_t budget = kStretch; !hasher.run(budget); budget = kStretch) walk.count(kStretch);
  return hasher.result();
}

uint32_t legacy_hash(Term term) {
  LegacyHasher hasher;
  return hasher.run(term);
}

}  // namespace clause
