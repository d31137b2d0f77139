// vm/data/portable_hash.cpp: erlang:phash2. Programs store these values and compare them between
// machines, so every constant and quirk here is part of the language. Native records are the exception: OTP's hash of
// them depends on the order in which it met their atoms.
#include "vm/data/portable_hash.h"

#include <utility>

#include "vm/data/bitstrings.h"
#include "vm/data/external_identities.h"
#include "vm/data/hash.h"
#include "vm/data/limbs.h"
#include "vm/data/lists.h"
#include "vm/data/map_walk.h"
#include "vm/data/portable_hash_parts.h"
#include "vm/data/rare.h"
#include "vm/data/record_layout.h"
#include "vm/memory/long_walk.h"
#include "vm/support/short_copies.h"
#include "vm/term/callable.h"

namespace clause {
namespace {

constexpr uint32_t kGoldenRatio = 0x9e3779b9;

// Each type is salted with its own multiple of the golden ratio.
constexpr uint32_t kSmallSalt = 1, kNilSalt = 2, kAtomSalt = 3, kStringSalt = 4, kPidSalt = 5, kPortSalt = 6;
constexpr uint32_t kReferenceSalt = 7, kTupleSalt = 9, kNegativeSalt = 10, kPositiveSalt = 11, kFloatSalt = 12;
constexpr uint32_t kBinarySalt = 13, kExportSalt = 14, kOddBitsSalt = 15, kMapSalt = 16, kEntriesSalt = 19;
constexpr uint32_t kRecordSalt = 23, kFunSalt = kSmallSalt;

constexpr int64_t kShortLimit = 1 << 27;  // of the smalls of a 32-bit machine

bool is_short_natural(Term term) { return term.is_small() && term.as_small() >= 0 && term.as_small() < kShortLimit; }

constexpr int64_t kEndOfEntry = 0, kEndOfMap = 1;

// The state of Bob Jenkins's lookup2.
struct Lookup2 {
  [[gnu::always_inline]] void round(int right, int left, int last_right) {
    first = (first - second - third) ^ third >> right;
    second = (second - third - first) ^ first << left;
    third = (third - first - second) ^ second >> last_right;
  }
  [[gnu::always_inline]] void mix() {
    round(13, 8, 13);
    round(12, 16, 5);
    round(3, 10, 15);
  }

  uint32_t first, second, third;
};

// Takes the low 32 bits of each number.
[[gnu::always_inline]] inline uint32_t mixed(uint32_t hash, uint64_t first, uint64_t second, uint32_t salt) {
  salt *= kGoldenRatio;
  Lookup2 state{salt + static_cast<uint32_t>(first), salt + static_cast<uint32_t>(second), hash};
  state.mix();
  return state.third;
}

bool is_simple(Term term) { return is_short_natural(term) || term.is_atom(); }

[[gnu::always_inline]] inline uint32_t with_simple(uint32_t hash, Term simple) {
  if (simple.is_small()) return mixed(hash, static_cast<uint64_t>(simple.as_small()), 0, kSmallSalt);
  return hash != 0 ? mixed(hash, atom_hash(simple), 0, kAtomSalt) : atom_hash(simple);
}

// The first bytes, up to eight, as a little-endian number. They are padded, as a bitstring's are.
uint64_t little_endian(std::span<const uint8_t> bytes) {
  const size_t excess = 64 - 8 * std::min<size_t>(bytes.size(), 8);
  return bytes.empty() ? 0 : load_word(bytes.data()) << excess >> excess;
}

uint32_t hash_bytes(std::span<const uint8_t> bytes, uint32_t seed) {
  constexpr size_t kBlock = 12;
  Lookup2 state{kGoldenRatio, kGoldenRatio, seed};
  const auto add_block = [&state](uint64_t first_two, uint64_t third) __attribute__((always_inline)) {
    state.first += static_cast<uint32_t>(first_two);
    state.second += static_cast<uint32_t>(first_two >> 32);
    state.third += static_cast<uint32_t>(third);
    state.mix();
  };
  const size_t size = bytes.size();
  for (; bytes.size() >= kBlock; bytes = bytes.subspan(kBlock))
    add_block(load_word(bytes.data()), load_word(&bytes[8]));
  add_block(little_endian(bytes), size + (bytes.size() > 8 ? little_endian(bytes.subspan(8)) << 8 : 0));
  return state.third;
}

}  // namespace

PortableHasher::PortableHasher(Term saved) : pending_(saved) {
  hash_ = static_cast<uint32_t>(pending_.pop().as_small());
  entries_hash_ = static_cast<uint32_t>(pending_.pop().as_small());
}

Term PortableHasher::save(Heap& heap) {
  pending_.push(Term::small(entries_hash_));
  pending_.push(Term::small(hash_));
  return pending_.save(heap);
}

bool PortableHasher::run(int64_t& budget) {
  constexpr int kMaxDepth = 48;
  for (budget_ = budget; budget_ > 0 && !pending_.empty(); --budget_) {
    const Term term = pending_.pop();
    if (term.is_none()) {
      end_of(pending_.pop().as_small());
    } else {
      add(term, kMaxDepth);
      pending_.end_deferring();
    }
  }
  budget = budget_;
  return pending_.empty();
}

// Takes the low 32 bits of each number.
[[gnu::always_inline]] inline void PortableHasher::mix(uint64_t first, uint64_t second, uint32_t salt) {
  hash_ = mixed(hash_, first, second, salt);
}

// Adds a part of a term now, or else once the walk has come back out.
[[gnu::always_inline]] inline void PortableHasher::visit(Term term, int depth) {
  if (pending_.is_deferring() || depth == 0 || --budget_ < 0) return pending_.defer(term);
  add(term, depth - 1);
}

[[gnu::always_inline]] inline void PortableHasher::visit_all(std::span<const Term> terms, int depth) {
  for (const Term term : terms) visit(term, depth);
}

void PortableHasher::defer_mark(int64_t mark) {
  pending_.defer(Term::none());
  pending_.defer(Term::small(mark));
}

void PortableHasher::end_of(int64_t mark) {
  if (mark == kEndOfEntry) {
    entries_hash_ ^= std::exchange(hash_, 0);
    return;
  }
  const auto outer_hash = static_cast<uint32_t>(pending_.pop().as_small());
  end_map(outer_hash, static_cast<uint32_t>(pending_.pop().as_small()));
}

void PortableHasher::end_map(uint32_t outer_hash, uint32_t outer_entries_hash) {
  hash_ = mixed(outer_hash, std::exchange(entries_hash_, outer_entries_hash), 0, kEntriesSalt);
}

void PortableHasher::add(Term term, int depth) {
  if (is_simple(term)) {
    hash_ = with_simple(hash_, term);
    return;
  }
  if (term.is_cons()) return add_list(term, depth);
  if (term.is_nil()) {
    constexpr uint32_t kLeadingNil = 3468870702;
    hash_ = hash_ != 0 ? mixed(hash_, 2, 0, kNilSalt) : kLeadingNil;
    return;
  }
  if (term.is_tuple()) {
    mix(Tuple(term).arity(), 0, kTupleSalt);
    return visit_all(Tuple(term).elements(), depth);
  }
  if (term.is_bitstring()) return add_bits(term);
  if (term.is_integer()) return add_integer(term);
  if (term.is_float()) return mix(float_bits(term) >> 32, float_bits(term), kFloatSalt);
  if (term.is_map()) return add_map(term, depth);
  if (term.is_fun()) return add_fun(term.as<Fun>(), depth);
  if (!term.is_record()) return add_identity(term);
  auto& record = term.as<Record>();
  mix(record.size(), 0, kRecordSalt);
  visit_all({&record.definition, 1 + record.size()}, depth);
}

// Of one that is negative or long.
[[gnu::noinline]] void PortableHasher::add_integer(Term integer) {
  if (integer.is_small() && integer.as_small() >= -kShortLimit && integer.as_small() < 0) {
    mix(static_cast<uint64_t>(-integer.as_small()), 0, kSmallSalt);
    return mix(static_cast<uint64_t>(integer.as_small()), 0, kSmallSalt);
  }
  const Limbs magnitude(integer);
  for (const uint64_t limb : magnitude.span()) {
    mix(limb, limb >> 32, is_negative(integer) ? kNegativeSalt : kPositiveSalt);
    --budget_;
  }
}

// Leading bytes go in four at a time. Gives the rest of the list.
[[gnu::always_inline]] inline Term PortableHasher::add_bytes(Term list) {
  const auto has_byte = [&list] { return list.is_cons() && is_byte(list.head()); };
  uint32_t hash = hash_;
  int64_t budget = budget_;
  do {
    uint32_t word = 0;
#pragma GCC unroll 4
    for (size_t count = 0; count < sizeof word; ++count) {
      if (is_rare(!has_byte())) break;
      word = word << 8 | static_cast<uint32_t>(list.head().as_small());
      list = list.tail();
    }
    hash = mixed(hash, word, 0, kStringSalt);
  } while (has_byte() && --budget > 0);
  hash_ = hash;
  budget_ = budget;
  return list;
}

[[gnu::noinline]] void PortableHasher::add_list(Term list, int depth) {
  do {
    if (is_byte(list.head())) {
      list = add_bytes(list);
    } else {
      visit(list.head(), depth);
      list = list.tail();
    }
  } while (list.is_cons() && --budget_ > 0 && !pending_.is_deferring());
  visit(list, depth);
}

[[gnu::noinline]] void PortableHasher::add_map(Term map, int depth) {
  mix(map_size(map), 0, kMapSalt);
  if (map_size(map) == 0) return;
  const uint32_t outer_entries_hash = std::exchange(entries_hash_, 0);
  const uint32_t outer_hash = std::exchange(hash_, 0);
  walk_map<MapOrder::forwards>(map, 0, map_size(map), [&](MapEntry entry) {
    visit(entry.key, depth);
    visit(entry.value, depth);
    pending_.is_deferring() ? defer_mark(kEndOfEntry) : end_of(kEndOfEntry);
  });
  if (!pending_.is_deferring()) return end_map(outer_hash, outer_entries_hash);
  defer_mark(kEndOfMap);
  pending_.defer(Term::small(outer_hash));
  pending_.defer(Term::small(outer_entries_hash));
}

[[gnu::noinline]] void PortableHasher::add_bits(Term bitstring) {
  const BitView bits = BitView::of(bitstring);
  hash_ += kBinarySalt * kGoldenRatio;
  if (bits.size == 0) return;
  const SplitBits split(bits);
  hash_ = hash_bytes(split.bytes, hash_);
  if (split.odd_size != 0) mix(split.odd_size, split.odd_value, kOddBitsSalt);
  budget_ -= static_cast<int64_t>(split.bytes.size() / sizeof(Term));
}

[[gnu::noinline]] void PortableHasher::add_fun(Fun& fun, int depth) {
  if (fun.target->type == Callable::Type::exported) {
    mix(fun.arity(), atom_hash(fun.target->module_name), kFunSalt);
    return mix(atom_hash(fun.target->name), 0, kExportSalt);
  }
  const auto& lambda = static_cast<const Lambda&>(*fun.target);
  mix(fun.environment().size(), atom_hash(lambda.module_name), kFunSalt);
  mix(lambda.index, lambda.old_unique, kFunSalt);
  visit_all(fun.environment(), depth);
}

[[gnu::noinline]] void PortableHasher::add_identity(Term term) {
  const Identity identity = identity_of(term);
  if (identity.type == Identity::Type::port) return mix(identity.words[0], identity.words[1], kPortSalt);
  mix(identity.words[0], 0, identity.type == Identity::Type::pid ? kPidSalt : kReferenceSalt);
}

int64_t portable_hash_at_once(Term term) {
  constexpr size_t kMostElements = 16;
  if (is_simple(term)) return with_simple(0, term);
  if (!term.is_tuple() || Tuple(term).arity() > kMostElements) return -1;
  const std::span<const Term> elements = Tuple(term).elements();
  for (const Term element : elements) {
    if (!is_simple(element)) return -1;
  }
  uint32_t hash = mixed(0, elements.size(), 0, kTupleSalt);
  for (const Term element : elements) hash = with_simple(hash, element);
  return hash;
}

uint32_t portable_hash(Term term) {
  if (const int64_t hash = portable_hash_at_once(term); hash >= 0) return static_cast<uint32_t>(hash);
  PortableHasher hasher;
  hasher.start(term);
  constexpr int64_t kStretch = 4096;
  LongWalk walk({&term, 1}, LongWalk::Purpose::read);
  for (int64_t budget = kStretch; !hasher.run(budget); budget = kStretch) walk.count(kStretch);
  return hasher.result();
}

}  // namespace clause
