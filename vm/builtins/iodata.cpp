// vm/builtins/iodata.cpp: measuring and flattening deep lists of bytes and bitstrings.
//
// Threads: the one that is running the process.
#include <string>

#include "vm/data/iodata_walker.h"
#include "vm/data/lists.h"
#include "vm/exec/yielding.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/refusable.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

using Status = IodataWalker::Status;

template <class Sink>
Status walk_a_stretch(Context& context, IodataWalker& walker, Sink& sink) {
  const Status status = walker.walk(sink, kStretch);
  charge_steps(context, walker.steps());
  return status;
}

// Flattens short iodata in one pass, with no need to measure it first.
class ShortFlattener {
public:
  static constexpr size_t kBitsPerStep = BitCounter::kBitsPerStep;
  static constexpr size_t kMaxSteps = 2048;

  void byte(uint8_t value) { bytes_[size_++] = value; }

  bool bits(BitView part, Term /*bitstring*/) {
    const size_t count = part.size / 8;
    if ((part.start | part.size) % 8 != 0 || size_ + count > kMaxBytes) return false;
    copy_short(&bytes_[size_], part.data + part.start / 8, count);
    size_ += count;
    return true;
  }

  std::span<const uint8_t> flattened() const { return {bytes_.data(), size_}; }

private:
  static constexpr size_t kMaxBytes = 4096;

  size_t size_ = 0;
  std::array<uint8_t, kMaxBytes + kMaxSteps> bytes_;  // each step may add a byte unchecked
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

Result continue_measuring(Context& context, Natural caller, Term input, Term saved, Natural bits);

// Adds the rest of the input to the bits so far; then, unless only the size is wanted, starts to copy.
Result measure(Context& context, Caller caller, Term input, IodataWalker walker, size_t bits = 0) {
  BitCounter counter{bits, caller == Caller::list_to_bitstring};
  const Status status = walk_a_stretch(context, walker, counter);
  if (status == Status::invalid) return refuse(context, caller, input);
  if (status == Status::paused) {
    // An input that shares its parts may have no end in sight.
    if (caller != Caller::iolist_size && counter.count / 8 > memory_limit())
      throw Refusal::of_memory(counter.count / 8);
    return continue_with<continue_measuring, "erlang", "measure_continue">(
        context, {natural(static_cast<size_t>(caller)), input, walker.save(context.heap), natural(counter.count)});
  }
  if (caller == Caller::iolist_size) return natural(counter.count / 8);
  if (counter.count > kMaxBitstringBits) return system_limit();
  IodataWalker again(input);
  return copy_into(context, again, Bitstring(allocate_bitstring(context.heap, counter.count).term), 0);
}

Result continue_measuring(Context& context, Natural caller, Term input, Term saved, Natural bits) {
  return measure(context, static_cast<Caller>(caller.value), input, IodataWalker(IodataWalker::Saved{saved}),
                 bits.value);
}

Result flatten(Context& context, Caller caller, Term input) {
  if (!input.is_list()) return badarg();
  if (input.is_cons() && input.tail().is_nil() && is_binary(input.head())) return input.head();
  IodataWalker walker(input);
  ShortFlattener flattener;
  if (walker.walk(flattener, ShortFlattener::kMaxSteps) != Status::done) {
    return measure(context, caller, input, IodataWalker(input));
  }
  charge_steps(context, walker.steps());
  return make_binary(context.heap, flattener.flattened());
}

Result iolist_size(Context& context, Term iodata) {
  return measure(context, Caller::iolist_size, iodata, IodataWalker(iodata));
}

Result iolist_to_binary(Context& context, Term iodata) {
  return is_binary(iodata) ? stable_bitstring(context.heap, iodata)
                           : flatten(context, Caller::iolist_to_binary, iodata);
}

Result list_to_binary(Context& context, Term list) { return flatten(context, Caller::list_to_binary, list); }
Result list_to_bitstring(Context& context, Term list) { return flatten(context, Caller::list_to_bitstring, list); }
Result list_to_bin(Context& context, Term list) { return flatten(context, Caller::list_to_bin, list); }

// Keeps long binaries as they are, and joins what lies between them.
class VectorBuilder {
public:
  static constexpr size_t kBitsPerStep = BitCounter::kBitsPerStep;

  VectorBuilder(Heap& heap, Term reversed) : heap_(heap), reversed_(reversed) {}

  void byte(uint8_t value) {
    reserve_or_refuse(gathered_, 1);
    gathered_ += static_cast<char>(value);
  }

  bool bits(BitView part, Term bitstring) {
    if (part.size % 8 != 0) return false;
    if (part.size / 8 <= kLongestJoined) {
      const Binary binary(bitstring);
      reserve_or_refuse(gathered_, binary.size());
      gathered_ += binary.text();
    } else {
      reversed_ = heap_.cons(bitstring, flush());
    }
    return true;
  }

  // The binaries so far, last first.
  Term flush() {
    if (!gathered_.empty()) reversed_ = heap_.cons(make_binary(heap_, gathered_), reversed_);
    gathered_.clear();
    return reversed_;
  }

private:
  static constexpr size_t kLongestJoined = 256;

  Heap& heap_;
  Term reversed_;
  std::string gathered_;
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
