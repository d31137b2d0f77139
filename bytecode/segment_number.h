// bytecode/segment_number.h: the upper bits of the flags of a BuildBits segment. Any thread.
//
// They hold the segment's number in the source, for error messages, or zero if that is not known. It is not simply the
// segment's position, since the compiler joins constant segments.
#pragma once

#include <cstdint>

namespace clause::bytecode {

inline constexpr int kSegmentNumberShift = 3;
inline constexpr uint32_t kLargestSegmentNumber = UINT32_MAX >> kSegmentNumberShift;

}  // namespace clause::bytecode
