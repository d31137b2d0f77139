// vm/crypto/operation.h: how the builtins of module clause_crypto are declared, and where their work runs.
//
// An operation takes plain terms and returns its failures, since an error that a builtin raises shows its arguments.
// Threads: quick work runs on the caller's scheduler, and slow work on the blocking pool.
#pragma once

#include "vm/context/builtin.h"
#include "vm/crypto/arguments.h"
#include "vm/files/blocking_calls.h"
#include "vm/files/owned_bytes.h"

namespace clause::crypto {

// A rough estimate of some work, on an ordinary processor.
using Nanoseconds = uint64_t;
inline constexpr Nanoseconds kLongestQuickWork = 1'000'000;
inline constexpr Nanoseconds kSlow = kLongestQuickWork + 1;

constexpr Nanoseconds cost_of(size_t bytes, Nanoseconds per_kilobyte) { return 200 + bytes * per_kilobyte / 1024; }

// A modular exponentiation does about one multiplication for each bit of the exponent.
constexpr Nanoseconds cost_of_power(int modulus_bits, int exponent_bits) {
  const auto words = static_cast<Nanoseconds>(modulus_bits / 64 + 1);
  return (words * words + 20) * static_cast<Nanoseconds>(exponent_bits + 20);
}

namespace detail {

Result compute_on_pool(Context& context, BlockingWork work);
Result retry_with_binary(Context& context, const char* name, std::span<const Term> arguments, Term list);
void fail_if_cancelled();

template <auto Function, clause::detail::AtomSpelling Name>
Result call_operation(Context& context, const Term* arguments) {
  using Adapter = clause::detail::Adapter<Function>;
  initialise();
  try {
    return Adapter::call(context, arguments);
  } catch (const Failure& failure) {
    return failure.to_term(context.heap);
  } catch (const LongList& input) {
    return retry_with_binary(context, Name.text, {arguments, Adapter::kArity}, input.list);
  }
}

}  // namespace detail

template <auto Function, clause::detail::AtomSpelling Name>
constexpr Builtin operation() {
  return {"clause_crypto", Name.text, clause::detail::Adapter<Function>::kArity,
          &detail::call_operation<Function, Name>};
}

constexpr bool is_quick(Nanoseconds cost) { return cost <= kLongestQuickWork; }

// An operation returns this, to have `work(heap, the inputs' bytes...)` as its result. The work may run after the
// caller has been killed, so it must own all that it refers to.
template <class Work, std::same_as<Bytes>... Inputs>
Result compute(Context& context, Nanoseconds cost, Work work, const Inputs&... inputs) {
  constexpr Nanoseconds kNanosecondsPerReduction = 10;
  if (is_quick(cost)) {
    context.charge(cost / kNanosecondsPerReduction);
    return work(context.heap, inputs.span()...);
  }
  return detail::compute_on_pool(context, [work, ... kept = *OwnedBytes::of(context, inputs.term())](Heap& heap) {
    return work(heap, span_of(kept.view())...);
  });
}

// The same for work on a state, which is its second parameter.
template <class State, class Work, std::same_as<Bytes>... Inputs>
Result compute_with(Context& context, Nanoseconds cost, State& state, Work work, const Inputs&... inputs) {
  const auto on = [&](auto pointer) {
    const auto bound = [pointer, work](Heap& heap, auto... bytes) { return work(heap, *pointer, bytes...); };
    return compute(context, cost, bound, inputs...);
  };
  return is_quick(cost) ? on(&state) : on(share(state));
}

// Each piece has a size that libcrypto can take. The work ends early if its caller has been killed.
template <class Consume>
void for_each_piece(ByteSpan bytes, Consume consume) {
  constexpr size_t kPieceBytes = size_t{1} << 20;
  for (; bytes.size() > kPieceBytes; bytes = bytes.subspan(kPieceBytes)) {
    consume(bytes.first(kPieceBytes));
    detail::fail_if_cancelled();
  }
  consume(bytes);
}

}  // namespace clause::crypto
