// vm/data/legacy_hash.cpp: erlang:phash. Programs store these values, so every constant and quirk here is part of the
// language.
#include "vm/data/external_identities.h"
#include "vm/data/hash.h"
#include "vm/data/limbs.h"
#include "vm/data/lists.h"
#include "vm/data/portable_hash_parts.h"
#include "vm/data/work_stack.h"
#include "vm/memory/long_walk.h"
#include "vm/support/short_copies.h"
#include "vm/term/callable.h"

namespace clause {
namespace {

class LegacyHasher {
public:
  uint32_t run(Term term) {
    add(term);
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

  enum class Step : uint64_t { term, list_rest, end_of_list, end_of_tuple };
  struct Pending {
    Step step;
    Term subject;
  };

  void fold(uint32_t prime, uint64_t value) { hash_ = hash_ * prime + static_cast<uint32_t>(value); }
  // As folding each byte in turn would, lowest first, but with one multiplication that waits for the hash.
  [[gnu::always_inline]] void fold_four_bytes(uint32_t prime, uint64_t value) {
    const auto byte = [value](int index) { return static_cast<uint32_t>(value >> 8 * index & 0xff); };
    const uint32_t square = prime * prime;
    fold(square * square, (byte(0) * prime + byte(1)) * square + byte(2) * prime + byte(3));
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
    add_tuple(Tuple(term));
  }

  // Most keys hold no tuple or list, and so leave nothing pending.
  void add_tuple(Tuple tuple) {
    std::span<const Term> rest = tuple.elements();
    for (; !rest.empty() && (rest.front().is_immediate() || rest.front().is_bitstring()); rest = rest.subspan(1)) {
      add(rest.front());
    }
    if (rest.empty()) return fold(kTuple, tuple.arity());
    pending_.push({Step::end_of_tuple, tuple.term()});
    defer(rest);
  }

  void add_list(Term list) {
    for (; list.is_cons() && is_byte(list.head()); list = list.tail()) {
      fold(kDigit, static_cast<uint8_t>(list.head().as_small()));
    }
    if (list.is_nil()) {
      add(list);
      hash_ *= kListEnd;
      return;
    }
    pending_.push(list.is_cons() ? Pending{Step::list_rest, list.tail()} : Pending{Step::end_of_list, list});
    pending_.push({Step::term, list.is_cons() ? list.head() : list});
  }

  void add_integer(Term integer) {
    const Limbs magnitude(integer);
    const std::span<const uint64_t> limbs(magnitude.data, std::max<size_t>(magnitude.size, 1));  // zero counts as one
    for (const uint64_t& limb : limbs) {
      fold_four_bytes(kDigit, limb);
      if (&limb != &limbs.back() || limb > UINT32_MAX) fold_four_bytes(kDigit, limb >> 32);
    }
    hash_ *= is_negative(integer) ? kNegative : kPositive;
  }

  void add_bits(const SplitBits& bits) {
    std::span<const uint8_t> rest = bits.bytes;
    for (; rest.size() >= 4; rest = rest.subspan(4)) fold_four_bytes(kAtom, load_short(rest.data(), 4));
    for (const uint8_t byte : rest) fold(kAtom, byte);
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
    if (identity.type == Identity::Type::port && identity.words[1] != 0) fold_four_bytes(kExport, identity.words[1]);
    fold_four_bytes(is_pid ? kPid : kTuple, identity.words[0]);
    hash_ *= is_pid ? kFloat : kFun;
  }

  WorkStack<Pending> pending_;
  uint32_t hash_ = 0;
};

}  // namespace

uint32_t legacy_hash(Term term) {
  LegacyHasher hasher;
  return hasher.run(term);
}

}  // namespace clause
