// vm/jit/ir/native_function.h: a C++ function that native code calls, described by its own signature.
//
// Threads: any; these are plain values.
#pragma once

#include <type_traits>

#include "vm/context/builtin.h"

namespace clause::jit {

struct NativeFunction {
  static constexpr size_t kMostParameters = 4;  // that every system passes in registers

  // What it takes before its operands, which also says what it may change.
  enum class Receiver : uint8_t {
    nothing,
    heap,
    context,
    builtin,  // a Context, and then the operands as one array, so there may be any number of them
  };

  NativeFunction() = default;
  NativeFunction(BuiltinFunction function)
      : address(reinterpret_cast<const void*>(function)), receiver(Receiver::builtin) {}

  template <class Value, class First, class... Others>
  NativeFunction(Value (*function)(First, Others...))
      : address(reinterpret_cast<const void*>(function)),
        receiver(std::is_same_v<First, Heap&>      ? Receiver::heap
                 : std::is_same_v<First, Context&> ? Receiver::context
                                                   : Receiver::nothing),
        gives_term(std::is_same_v<Value, Term> || std::is_same_v<Value, Result>) {
    static_assert(1 + sizeof...(Others) <= kMostParameters);
  }

  bool may_allocate() const { return receiver != Receiver::nothing; }
  bool may_charge() const { return receiver == Receiver::context || receiver == Receiver::builtin; }

  const void* address = nullptr;
  Receiver receiver = Receiver::nothing;
  bool gives_term = true;  // or a Result
};

}  // namespace clause::jit
