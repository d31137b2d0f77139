// vm/jit/x86/windows/convention.cpp: calls to and from C++, by Microsoft's convention.
#include <windows.h>

#include <cstring>
#include <vector>

#include "vm/jit/x86/x86.h"

namespace clause::jit {

using x86::code;
using x86::native;

namespace {

constexpr Register kKept[] = {x86::kRbx, x86::kRbp, x86::kRsi, x86::kRdi, x86::kR12, x86::kR13, x86::kR14, x86::kR15};
constexpr uint32_t kFirstKeptFloat = 6, kKeptFloats = 10, kFloatBytes = 16;

// Below the pushed registers, going up: room for a callee to keep its arguments, the floats, and a word that aligns.
constexpr uint32_t kArgumentBytes = 32;
constexpr uint32_t kFrameBytes = kArgumentBytes + kKeptFloats * kFloatBytes + 8;

uint32_t offset_of_float(uint32_t index) { return kArgumentBytes + index * kFloatBytes; }

asmjit::x86::Mem kept_float(uint32_t index) {
  return native(Address{x86::kRsp, static_cast<int32_t>(offset_of_float(index))}, kFloatBytes);
}

// An UNWIND_INFO with no prologue, so that its codes apply at every address. They undo enter_from_cpp().
std::vector<uint16_t> unwind_info() {
  enum Undo : uint16_t { kPush = 0, kLargeAllocation = 1, kSaveFloat = 8 };
  const auto undo = [](Undo operation, uint32_t detail) {
    return static_cast<uint16_t>(operation << 8 | detail << 12);
  };
  constexpr uint16_t kVersion = 1;
  std::vector<uint16_t> words = {kVersion, 0};
  for (uint32_t index = kKeptFloats; index-- > 0;) {
    words.push_back(undo(kSaveFloat, kFirstKeptFloat + index));
    words.push_back(static_cast<uint16_t>(offset_of_float(index) / kFloatBytes));
  }
  words.insert(words.end(), {undo(kLargeAllocation, 0), kFrameBytes / 8});
  for (size_t index = std::size(kKept); index-- > 0;) words.push_back(undo(kPush, static_cast<uint32_t>(kKept[index])));
  words[1] = static_cast<uint16_t>(words.size() - 2);
  return words;
}

}  // namespace

constinit const Convention kConvention = x86::convention(kKept, {x86::kRcx, x86::kRdx, x86::kR8, x86::kR9});

void Assembler::enter_from_cpp() {
  for (const Register kept : kKept) code(buffer_).push(native(kept));
  operate(Alu::subtract, x86::kRsp, x86::kRsp, kFrameBytes);
  for (uint32_t index = 0; index < kKeptFloats; ++index) {
    code(buffer_).movaps(kept_float(index), asmjit::x86::xmm(kFirstKeptFloat + index));
  }
  move(kConvention.context, x86::kRcx);
  move(kConvention.scratch[0], x86::kRdx);
}

void Assembler::return_to_cpp() {
  for (uint32_t index = 0; index < kKeptFloats; ++index) {
    code(buffer_).movaps(asmjit::x86::xmm(kFirstKeptFloat + index), kept_float(index));
  }
  operate(Alu::add, x86::kRsp, x86::kRsp, kFrameBytes);
  for (size_t index = std::size(kKept); index-- > 0;) code(buffer_).pop(native(kKept[index]));
  ret();
}

void Assembler::call_cpp() { code(buffer_).call(native(x86::kRax)); }

// The description is found by its distance from the start, so it lies in the code space too.
void describe_frames(const void* start, size_t bytes) {
  const std::vector<uint16_t> info = unwind_info();
  const CodeBlock block = allocate_code(info.size() * sizeof(uint16_t));
  if (block.writable == nullptr) return;
  std::memcpy(block.writable, info.data(), info.size() * sizeof(uint16_t));
  static RUNTIME_FUNCTION range;
  range.EndAddress = static_cast<DWORD>(bytes);
  range.UnwindData = static_cast<DWORD>(block.executable - static_cast<const uint8_t*>(start));
  RtlAddFunctionTable(&range, 1, reinterpret_cast<DWORD64>(start));
}

}  // namespace clause::jit
