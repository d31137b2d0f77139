// vm/builtins/iodata.cpp: measuring and flattening deep lists of bytes and bitstrings.
//
// Threads: the one that is running the process.
#include "vm/context/yielding.h"
#include "vm/data/bit_fields.h"
#include "vm/data/iodata_walker.h"
#include "vm/data/lists.h"
#include "vm/data/scratch.h"
#include "vm/memory/memory_limit.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

using Status = IodataWalker::Status;

template <class Sink>
[[gnu::always_inline]] inline Status walk_a_stretch(Context& context, IodataWalker& walker, Sink& sink) {
  const Status status = walker.walk(sink, kStretch);
  charge_steps(context, walker.steps());
  return status;
}

// Flattens in one pass, with no need to measure first. It refuses a long part, which is better copied only once, and
// whatever would take the result out of the cache.
template <bool kAllowsOddBits>
struct Flattener {
  static constexpr size_t kBitsPerStep = BitCounter::kBitsPerStep;
  static constexpr size_t kLongestPart = size_t{8} << 12, kMostBits = size_t{8} << 17;
  static_assert((kMostBits + kLongestPart) / 8 + kStretch + sizeof(uint64_t) < kScratchBytes);

  [[gnu::always_inline]] void byte(uint8_t value) {
    if constexpr (kAllowsOddBits) {
      write_field(data, size, 8, value);
    } else {
      data[size / 8] = value;
    }
    size += 8;
  }

  [[gnu::always_inline]] bool bits(BitView part, Term /*bitstring*/) {
    if ((!kAllowsOddBits && part.size % 8 != 0) || part.size > kLongestPart || size > kMostBits) return false;
    write_bits(data, kAllowsOddBits ? size : size / 8 * 8, part);
    size += part.size;
    return true;
  }

  [[gnu::always_inline]] Term flattened(Heap& heap) const {
    return size <= HeapBits::kMaxBytes * 8 ? make_short_bitstring(heap, {data, 0, size})
                                           : make_bitstring(heap, {data, 0, size});
  }

  uint8_t* data = scratch_bytes();
  size_t size = 0;  // in bits
};

// The target is a bitstring that nobody else has seen.
Result continue_copying(Context& context, Term saved, Bitstring target, Natural position);

Result copy_into(Context& context, IodataWalker& walker, const Bitstring& target, size_t position) {
  BitCopier copier{const_cast<uint8_t*>(target.data), position};
  if (walk_a_stretch(context, walker, copier) == Status::done) return target.term;
  return continue_with<continue_copying, "erlang", "flatten_continue">(
      context, {walker.save(context.heap), target.term, natural(copier.position)});
}

Result continue_copying(Context& context, Term saved, Bitstring target, Natural position) {
  IodataWalker walker(IodataWalker::Saved{saved});
  return copy_into(context, walker, target, position.value);
}

enum class Caller : uint8_t { iolist_size, iolist_to_binary, list_to_binary, list_to_bitstring, list_to_bin };

Result refuse(Context& context, Caller caller, Term input) {
  switch (caller) {
    case Caller::iolist_size: return badarg_in<"erlang", "iolist_size">(context, input);
    case Caller::iolist_to_binary: return badarg_in<"erlang", "iolist_to_binary">(context, input);
    case Caller::list_to_binary: return badarg_in<"erlang", "list_to_binary">(context, input);
    case Caller::list_to_bitstring: return badarg_in<"erlang", "list_to_bitstring">(context, input);
    default: return badarg_in<"binary", "list_to_bin">(context, input);
  }
}

Result continue_measuring(Context& context, Natural caller, Term input, Term start, Term saved, Natural bits);

// Adds the rest of the input to the bits so far; then, unless only the size is wanted, copies from `start`, which is a
// saved walk over the same bits as the input.
Result measure(Context& context, Caller caller, Term input, Term start, IodataWalker& walker, size_t bits) {
  BitCounter counter{bits, caller == Caller::list_to_bitstring};
  const Status status = walk_a_stretch(context, walker, counter);
  if (status == Status::invalid) return refuse(context, caller, input);
  if (status == Status::paused) {
    // An input that shares its parts may have no end in sight.
    if (caller != Caller::iolist_size && counter.count / 8 > memory_limit())
      throw Refusal::of_memory(counter.count / 8);
    return continue_with<continue_measuring, "erlang", "measure_continue">(
        context,
        {natural(static_cast<size_t>(caller)), input, start, walker.save(context.heap), natural(counter.count)});
  }
  if (caller == Caller::iolist_size) return natural(counter.count / 8);
  if (counter.count > kMaxBitstringBits) return system_limit();
  IodataWalker again(IodataWalker::Saved{start});
  return copy_into(context, again, Bitstring(allocate_bitstring(context.heap, counter.count).term), 0);
}

Result continue_measuring(Context& context, Natural caller, Term input, Term start, Term saved, Natural bits) {
  IodataWalker walker(IodataWalker::Saved{saved});
  return measure(context, static_cast<Caller>(caller.value), input, start, walker, bits.value);
}

template <bool kAllowsOddBits>
Result flatten(Context& context, Caller caller, Term input) {
  constexpr size_t kStepsWorthKeeping = 64;
  if (!input.is_list()) return badarg();
  if (input.is_cons() && input.tail().is_nil() && is_binary(input.head())) return input.head();
  Heap& heap = context.heap;
  IodataWalker walker(input);
  Flattener<kAllowsOddBits> flattener;
  const Status status = walk_a_stretch(context, walker, flattener);
  charge_steps(context, flattener.size / BitCopier::kBitsPerStep);
  if (status == Status::done) return flattener.flattened(heap);

  // What is left is measured first, and then copied.
  const Term rest = walker.save(heap);
  const Term start = walker.steps() < kStepsWorthKeeping
                         ? IodataWalker(input).save(heap)
                         : IodataWalker::with_front(heap, flattener.flattened(heap), rest);
  return continue_measuring(context, Natural(natural(static_cast<size_t>(caller))), input, start, rest,
                            Natural(natural(flattener.size)));
}

Result iolist_size(Context& context, Term iodata) {
  IodataWalker walker(iodata);
  return measure(context, Caller::iolist_size, iodata, Term::nil(), walker, 0);
}

Result iolist_to_binary(Context& context, Term iodata) {
  return is_binary(iodata) ? stable_bitstring(context.heap, iodata)
                           : flatten<false>(context, Caller::iolist_to_binary, iodata);
}

Result list_to_binary(Context& context, Term list) { return flatten<false>(context, Caller::list_to_binary, list); }
Result list_to_bitstring(Context& context, Term list) {
  return flatten<true>(context, Caller::list_to_bitstring, list);
}
Result list_to_bin(Context& context, Term list) { return flatten<false>(context, Caller::list_to_bin, list); }

// Keeps long binaries as they are, and joins what lies between them.
class VectorBuilder {
public:
  static constexpr size_t kBitsPerStep = BitCounter::kBitsPerStep;

  VectorBuilder(Heap& heap, Term reversed) : heap_(heap), reversed_(reversed) {}

  [[gnu::always_inline]] void byte(uint8_t value) { joined_.byte(value); }

  [[gnu::always_inline]] bool bits(BitView part, Term bitstring) {
    if (part.size % 8 != 0) return false;
    if (part.size / 8 > kLongestJoined) {
      reversed_ = heap_.cons(bitstring, flush());
    } else if (!joined_.bits(part, bitstring)) {
      flush();
      joined_.bits(part, bitstring);
    }
    return true;
  }

  // The binaries so far, last first.
  [[gnu::always_inline]] Term flush() {
    if (joined_.size != 0) reversed_ = heap_.cons(joined_.flattened(heap_), reversed_);
    joined_.size = 0;
    return reversed_;
  }

private:
  static constexpr size_t kLongestJoined = 256;

  Heap& heap_;
  Term reversed_;
  Flattener<false> joined_;
};

Result build_vector(Context& context, Term iodata, Term saved, Term reversed) {
  Heap& heap = context.heap;
  IodataWalker walker(IodataWalker::Saved{saved});
  VectorBuilder builder(heap, reversed);
  const Status status = walk_a_stretch(context, walker, builder);
  if (status == Status::invalid) return badarg_in<"erlang", "iolist_to_iovec">(context, iodata);
  if (status == Status::paused) {
    return continue_with<build_vector, "erlang", "iolist_to_iovec_continue">(
        context, {iodata, walker.save(heap), builder.flush()});
  }
  Term vector = Term::nil();
  for (const Term binary : ListElements(builder.flush())) vector = heap.cons(binary, vector);
  return vector;
}

Result iolist_to_iovec(Context& context, Term iodata) {
  if (is_binary(iodata)) {
    return BitView::of(iodata).size == 0 ? Term::nil() : context.heap.list(stable_bitstring(context.heap, iodata));
  }
  return build_vector(context, iodata, IodataWalker(iodata).save(context.heap), Term::nil());
}

constexpr Builtin kBuiltins[] = {
    builtin<iolist_size>("erlang", "iolist_size"),         builtin<iolist_to_binary>("erlang", "iolist_to_binary"),
    builtin<list_to_binary>("erlang", "list_to_binary"),   builtin<list_to_bitstring>("erlang", "list_to_bitstring"),
    builtin<iolist_to_iovec>("erlang", "iolist_to_iovec"), builtin<list_to_bin>("binary", "list_to_bin"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
