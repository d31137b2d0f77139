// vm/builtins/hashes.cpp: erlang:phash2 and erlang:phash.
#include "vm/context/yielding.h"
#include "vm/data/hash.h"
#include "vm/data/portable_hash.h"

namespace clause {
namespace {

struct Range {
  static bool accepts(Term term) { return term.is_small() && term.as_small() >= 1 && term.as_small() <= kWidest; }
  explicit Range(Term term) : size(term.as_small()) {}

  Term reduce(uint32_t hash) const {
    const bool is_power_of_two = (size & (size - 1)) == 0;
    return Term::small(is_power_of_two ? hash & (size - 1) : hash % static_cast<uint32_t>(size));
  }

  static constexpr int64_t kWidest = int64_t{1} << 32;
  int64_t size;
};

Result hash_more(Context& context, Term saved, Range range);

[[gnu::always_inline]] inline Result hash_stretch(Context& context, PortableHasher& hasher, Range range) {
  constexpr int64_t kWordsPerReduction = 4;
  int64_t budget = kTimeSlice * kWordsPerReduction;
  const bool finished = hasher.run(budget);
  context.charge(static_cast<size_t>(kTimeSlice - budget / kWordsPerReduction));
  if (finished) return range.reduce(hasher.result());
  return continue_with<hash_more, "erlang", "phash2">(context, {hasher.save(context.heap), Term::small(range.size)});
}

Result hash_more(Context& context, Term saved, Range range) {
  PortableHasher hasher(saved);
  return hash_stretch(context, hasher, range);
}

[[gnu::noinline]] Result start_hashing(Context& context, Term term, Range range) {
  PortableHasher hasher;
  hasher.start(term);
  return hash_stretch(context, hasher, range);
}

Result phash2_within(Context& context, Term term, Range range) {
  const int64_t hash = portable_hash_at_once(term);
  return hash >= 0 ? range.reduce(static_cast<uint32_t>(hash)) : start_hashing(context, term, range);
}

Result phash2(Context& context, Term term) {
  constexpr int64_t kDefaultRange = 1 << 27;
  return phash2_within(context, term, Range(Term::small(kDefaultRange)));
}

Result phash(Context& /*context*/, Term term, Range range) { return Term::small(1 + legacy_hash(term) % range.size); }

constexpr Builtin kBuiltins[] = {
    builtin<phash2>("erlang", "phash2"),
    builtin<phash2_within>("erlang", "phash2"),
    builtin<phash>("erlang", "phash", Effects::local),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
