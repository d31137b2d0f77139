// vm/jit/x86/posix/convention.cpp: calls to and from C++, by the System V convention.
#include "vm/jit/emit/posix/dwarf_frames.h"
#include "vm/jit/jit.h"
#include "vm/jit/x86/x86.h"

namespace clause::jit {

using x86::code;
using x86::native;

namespace {

constexpr Register kKept[] = {x86::kRbx, x86::kRbp, x86::kR12, x86::kR13, x86::kR14, x86::kR15};

#ifdef __SANITIZE_THREAD__
// See `publications` in jit.h.
uint64_t acquire_and_call(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth,
                          uint64_t (*function)(uint64_t, uint64_t, uint64_t, uint64_t)) {
  publications.load(std::memory_order_acquire);
  return function(first, second, third, fourth);
}
#endif

}  // namespace

constinit const Convention kConvention = x86::convention(kKept, {x86::kRdi, x86::kRsi, x86::kRdx, x86::kRcx});

void Assembler::enter_from_cpp() {
  for (const Register kept : kKept) code(buffer_).push(native(kept));
  code(buffer_).push(native(x86::kRax));  // aligns the stack for calls
  move(kConvention.context, x86::kRdi);
  move(kConvention.scratch[0], x86::kRsi);
}

void Assembler::return_to_cpp() {
  code(buffer_).pop(native(x86::kRcx));
  for (size_t index = std::size(kKept); index-- > 0;) code(buffer_).pop(native(kKept[index]));
  ret();
}

void Assembler::call_cpp() {
#ifdef __SANITIZE_THREAD__
  move(x86::kR8, x86::kRax);
  move(x86::kRax, reinterpret_cast<const void*>(&acquire_and_call));
#endif
  code(buffer_).call(native(x86::kRax));
}

void describe_frames(const void* start, size_t bytes) {
  constexpr uint8_t kReturnAddress = 16;
  static constexpr uint8_t kSaved[] = {kReturnAddress, 3, 6, 12, 13, 14, 15};  // then kKept
  register_frame({.stack_pointer = 7, .return_address = kReturnAddress, .words = 8, .saved = kSaved}, start, bytes);
}

}  // namespace clause::jit
