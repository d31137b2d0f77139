// ports/threads.h: what the VM needs of threads beyond the standard library.
//
// Threads: any.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace clause::ports {

// Blocks every signal for a scope. Threads that are started meanwhile inherit that.
class SignalsBlocked {
public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

private:
  alignas(8) std::array<std::byte, 128> previous_{};
};

// Returns 0 or an errno. With a size of zero the stack is as large as a main thread's usually is.
int start_thread(void (*body)(void*), void* argument, size_t stack_bytes, uintptr_t& thread);
// One of these two is called for each thread that was started.
void detach_thread(uintptr_t thread);
int join_thread(uintptr_t thread);
[[noreturn]] void end_this_thread();

// Each starts a thread that nobody waits for, and gives false if the system has none to give. The first blocks the
// signals that its starter does, and the second all.
bool start_detached_thread(std::function<void()> body, size_t stack_bytes = 0);
bool start_background_thread(std::function<void()> body, size_t stack_bytes = 0);

// For debuggers and lists of processes. At most 15 bytes.
void name_this_thread(const char* name);

// Lets other threads cut short the blocking calls of the thread that makes it, which then fail with EINTR.
class Interrupter {
public:
  Interrupter();
  Interrupter(const Interrupter&) = delete;
  Interrupter& operator=(const Interrupter&) = delete;
  ~Interrupter();

  // Has no effect on a call that has not quite begun.
  void interrupt() const;

private:
  uintptr_t thread_;
};

// The processor time that one thread has used. It can be read by any, for as long as that one lives.
class ProcessorClock {
public:
  static ProcessorClock of_this_thread();
  // Zero for a clock of no thread.
  int64_t nanoseconds() const;

private:
  intptr_t id_ = 0;
};

// A wait may also end for no reason. A signal's handler may post.
class Semaphore {
public:
  Semaphore();
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  void post();
  void wait();
  void wait_for(std::chrono::nanoseconds time);

private:
  alignas(8) std::array<std::byte, 32> state_{};
};

}  // namespace clause::ports
