// vm/jit/ir/layout.h: the numbers by which native code finds its way around objects.
#pragma once

#include "vm/term/objects.h"

namespace clause::jit {

inline constexpr int32_t kWordBytes = sizeof(Term);
inline constexpr uint32_t kArgumentRegisters = 8;       // X registers that a call passes in machine registers
inline constexpr int64_t kLongestShift = 60;            // that Arithmetic does without its fallback
inline constexpr int64_t kMostBits = int64_t{1} << 56;  // more than any size or position, in bits or in elements

// From a tagged pointer to one of the words that it points to.
constexpr int32_t offset_of_word(size_t index, uint64_t tag = Term::kObjectTag) {
  return static_cast<int32_t>(index * sizeof(Term) - tag);
}

// Which word of its object each field is.
inline constexpr size_t kSliceEnd = offsetof(Slice, end) / sizeof(Term);
inline constexpr size_t kSliceStart = offsetof(Slice, start) / sizeof(Term);
inline constexpr size_t kSliceData = offsetof(Slice, data) / sizeof(Term);
inline constexpr size_t kSliceOwner = offsetof(Slice, owner) / sizeof(Term);
inline constexpr size_t kHandleDetail = offsetof(Handle, detail) / sizeof(Term);
inline constexpr size_t kMapKeys = offsetof(FlatMap, keys) / sizeof(Term);
inline constexpr size_t kMapValues = sizeof(FlatMap) / sizeof(Term);
inline constexpr size_t kFunTarget = offsetof(Fun, target) / sizeof(Term);
inline constexpr size_t kFunEnvironment = sizeof(Fun) / sizeof(Term);

}  // namespace clause::jit
