// vm/support/three_way.h: the order of two numbers as an int, found without a branch. Any thread.
#pragma once

namespace clause {

// -1, 0 or 1.
template <class Number>
constexpr int three_way(Number left, Number right) {
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}

}  // namespace clause
