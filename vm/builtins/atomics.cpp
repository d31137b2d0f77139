// vm/builtins/atomics.cpp: atomics and counters: arrays of 64-bit integers that processes share and change in place.
//
// Threads: any scheduler. Every access to an `atomics` array is seq_cst. Counters with write_concurrency keep a copy of
// the array for each scheduler, and a counter's value is the sum of its copies.
#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "vm/context/yielding.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/references.h"
#include "vm/scheduler/system.h"
#include "vm/support/spin_lock.h"

namespace clause {
namespace {

constexpr size_t kMaxCells = size_t{1} << 32;
constexpr size_t kCellsInCacheLine = 8;
constexpr size_t kMostCopies = 64;

class Cells final : public Resource {
public:
  enum class Form : uint8_t { signed_atomics, unsigned_atomics, spread_counters };

  Cells(Form chosen, size_t count)
      : form(chosen),
        size(count),
        copies(form == Form::spread_counters ? std::min(scheduler_count(), kMostCopies) : 1),
        stride_(copies > 1 ? size + kCellsInCacheLine : size),
        cells_(static_cast<uint64_t*>(allocate_if_fits(copies * stride_ * sizeof(uint64_t)))) {
    // Every page is touched now, while the memory limit knows whose it is.
    if (allocated()) std::fill_n(cells_, copies * stride_, 0);
    weight = sizeof(Cells) + copies * stride_ * sizeof(uint64_t);
  }
  ~Cells() override { std::free(cells_); }

  bool allocated() const { return cells_ != nullptr; }
  bool has(Natural index) const { return index.value - 1 < size; }
  std::atomic_ref<uint64_t> at(Natural index, size_t copy = 0) const {
    return std::atomic_ref(cells_[copy * stride_ + index.value - 1]);
  }

  uint64_t total(Natural index) const {
    uint64_t sum = 0;
    for (size_t copy = 0; copy < copies; ++copy) sum += at(index, copy);
    return sum;
  }

  Term to_term(Heap& heap, uint64_t bits) const {
    return form == Form::unsigned_atomics ? make_unsigned(heap, bits) : make_integer(heap, static_cast<int64_t>(bits));
  }
  std::optional<uint64_t> from_term(Term term) const {
    return form == Form::unsigned_atomics ? to_uint64(term) : std::optional<uint64_t>(to_int64(term));
  }

  const Form form;
  SpinLock assigning;  // keeps two puts to a spread counter from both adding their difference
  const size_t size;
  const size_t copies;

private:
  const size_t stride_;
  uint64_t* const cells_;
};

// A parameter that is an `atomics` array.
struct Atomics {
  static bool accepts(Term term) {
    const Cells* found = resource_of<Cells>(term);
    return found && found->form != Cells::Form::spread_counters;
  }
  explicit Atomics(Term term) : cells(*static_cast<Cells*>(term.as<Handle>().shared)) {}
  Cells& cells;
};

// A parameter that is {atomics, Array} or {write_concurrency, Array}.
struct Counters {
  static bool accepts(Term term) {
    const Cells* found = term.is_tuple_of(2) ? resource_of<Cells>(Tuple(term)[1]) : nullptr;
    return found && Tuple(term)[0].same_word(found->form == Cells::Form::spread_counters ? "write_concurrency"_atom
                                                                                         : "atomics"_atom);
  }
  explicit Counters(Term term) : cells(Atomics(Tuple(term)[1]).cells) {}
  Cells& cells;
};

Result create(Context& context, Cells::Form form, Term size) {
  if (!size.is_integer() || is_negative(size) || size.same_word(Term::small(0))) return badarg();
  if (size.is_big() || Natural(size).value > kMaxCells) return system_limit();
  auto* cells = new Cells(form, Natural(size).value);
  charge_steps(context, cells->size);
  if (cells->allocated()) return make_resource(context.heap, cells);
  cells->release();
  return system_limit();
}

Result new_atomics(Context& context, Term size, Term options) {
  bool is_signed = true;
  for (; options.is_cons(); options = options.tail()) {
    if (!options.head().is_tuple_of(2)) return context.bad_option();
    const Tuple option(options.head());
    if (!option[0].same_word("signed"_atom) || !option[1].is_boolean()) return context.bad_option();
    is_signed = option[1].is_true();
  }
  if (!options.is_nil()) return context.bad_option();
  return create(context, is_signed ? Cells::Form::signed_atomics : Cells::Form::unsigned_atomics, size);
}

Result new_counters(Context& context, Term size, Term options) {
  const Term kind = options.is_nil() ? "atomics"_atom : list_length(options) == 1 ? options.head() : Term::nil();
  const bool spread = kind.same_word("write_concurrency"_atom);
  if (!spread && !kind.same_word("atomics"_atom)) return context.bad_option();
  const Result array = create(context, spread ? Cells::Form::spread_counters : Cells::Form::signed_atomics, size);
  return array.ok() ? context.heap.tuple(kind, array.value()) : array;
}

// What is added may be anything from -2^63 to 2^64 - 1, whether the array is signed or not.
std::optional<uint64_t> increment_of(Term amount, bool subtract) {
  if (!amount.is_integer()) return std::nullopt;
  if (amount.is_small()) return static_cast<uint64_t>(subtract ? -amount.as_small() : amount.as_small());
  Big& big = amount.as<Big>();
  const bool negative = big.negative() != subtract;
  if (big.size() > 1 || (negative && big.limbs()[0] > uint64_t{1} << 63)) return std::nullopt;
  return negative ? 0 - big.limbs()[0] : big.limbs()[0];
}

enum Operation : uint8_t { kAdd = 0, kSubtract = 1, kThenGet = 2 };

template <class Array, int Flags>
Result change(Context& context, Array array, Natural index, Term amount) {
  const Cells& cells = array.cells;
  const auto increment = increment_of(amount, Flags & kSubtract);
  if (!increment || !cells.has(index)) return badarg();
  const uint64_t value = cells.at(index, cells.copies > 1 ? current_scheduler() % cells.copies : 0) += *increment;
  return Flags & kThenGet ? cells.to_term(context.heap, value) : "ok"_atom;
}

template <class Array>
Result get(Context& context, Array array, Natural index) {
  return array.cells.has(index) ? array.cells.to_term(context.heap, array.cells.total(index)) : badarg();
}

template <class Array>
Result put(Context& /*context*/, Array array, Natural index, Term term) {
  Cells& cells = array.cells;
  const auto value = cells.from_term(term);
  if (!value || !cells.has(index)) return badarg();
  if (cells.copies == 1) {
    cells.at(index) = *value;
  } else {
    const std::lock_guard lock(cells.assigning);
    cells.at(index) += *value - cells.total(index);
  }
  return "ok"_atom;
}

Result exchange(Context& context, Atomics array, Natural index, Term term) {
  const auto value = array.cells.from_term(term);
  if (!value || !array.cells.has(index)) return badarg();
  return array.cells.to_term(context.heap, array.cells.at(index).exchange(*value));
}

Result compare_exchange(Context& context, Atomics array, Natural index, Term expected_term, Term desired_term) {
  auto expected = array.cells.from_term(expected_term);
  const auto desired = array.cells.from_term(desired_term);
  if (!expected || !desired || !array.cells.has(index)) return badarg();
  if (array.cells.at(index).compare_exchange_strong(*expected, *desired)) return "ok"_atom;
  return array.cells.to_term(context.heap, *expected);
}

template <class Array>
Result info(Context& context, Array array) {
  Heap& heap = context.heap;
  const Cells& cells = array.cells;
  const Term size = make_unsigned(heap, cells.size);
  const Term memory = make_unsigned(heap, cells.weight);
  if (cells.form == Cells::Form::spread_counters) return make_map(heap, "size"_atom, size, "memory"_atom, memory);
  const uint64_t least = cells.form == Cells::Form::signed_atomics ? uint64_t{1} << 63 : 0;
  return make_map(heap, "size"_atom, size, "memory"_atom, memory, "min"_atom, cells.to_term(heap, least), "max"_atom,
                  cells.to_term(heap, least - 1));
}

constexpr Builtin kBuiltins[] = {
    builtin<new_atomics>("atomics", "new"),
    builtin<get<Atomics>>("atomics", "get", Effects::local),
    builtin<put<Atomics>>("atomics", "put", Effects::local),
    builtin<change<Atomics, kAdd>>("atomics", "add", Effects::local),
    builtin<change<Atomics, kSubtract>>("atomics", "sub", Effects::local),
    builtin<change<Atomics, kAdd | kThenGet>>("atomics", "add_get", Effects::local),
    builtin<change<Atomics, kSubtract | kThenGet>>("atomics", "sub_get", Effects::local),
    builtin<exchange>("atomics", "exchange", Effects::local),
    builtin<compare_exchange>("atomics", "compare_exchange", Effects::local),
    builtin<info<Atomics>>("atomics", "info"),
    builtin<new_counters>("counters", "new"),
    builtin<get<Counters>>("counters", "get", Effects::local),
    builtin<put<Counters>>("counters", "put", Effects::local),
    builtin<change<Counters, kAdd>>("counters", "add", Effects::local),
    builtin<change<Counters, kSubtract>>("counters", "sub", Effects::local),
    builtin<info<Counters>>("counters", "info"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
