// ports/unique_descriptor.h: sole ownership of an open descriptor. On Windows that is the number of a handle.
//
// Threads: as a std::unique_ptr.
#pragma once

#include <utility>

namespace clause::ports {

namespace system {
// Returns 0 or an errno, and leaves errno itself as it was. Either way the descriptor is gone.
int close_descriptor(int descriptor);
}  // namespace system

class UniqueDescriptor {
public:
  UniqueDescriptor() = default;
  explicit UniqueDescriptor(int number) : number_(number) {}
  UniqueDescriptor(UniqueDescriptor&& other) noexcept : number_(other.release()) {}
  UniqueDescriptor& operator=(UniqueDescriptor&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~UniqueDescriptor() { reset(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  void reset(int number = -1) {
    if (number_ >= 0) system::close_descriptor(number_);
    number_ = number;
  }

private:
  int number_ = -1;
};

}  // namespace clause::ports
