// ports/windows/threads.cpp: threads, their clocks, semaphores, and cancelling another thread's call.
//
// Threads: any.
#include "ports/threads.h"

#include <process.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "ports/windows/calls.h"

namespace clause::ports {
namespace {

struct Start {
  void (*body)(void*);
  void* argument;
};

unsigned WINAPI run(void* owned) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(owned));
  start.body(start.argument);
  return 0;
}

HANDLE handle_of_this_thread(DWORD access) { return OpenThread(access, FALSE, GetCurrentThreadId()); }

std::atomic<uint32_t>& count_in(std::span<std::byte> state) {
  return *reinterpret_cast<std::atomic<uint32_t>*>(state.data());
}

// Unlike a semaphore of the kernel's, this costs no system call unless somebody sleeps.
void take(std::atomic<uint32_t>& count, DWORD milliseconds) {
  uint32_t seen = 0;
  if (count.load() == 0) WaitOnAddress(&count, &seen, sizeof seen, milliseconds);
  for (seen = count.load(); seen != 0 && !count.compare_exchange_weak(seen, seen - 1);) continue;
}

}  // namespace

// Nothing interrupts a thread here.
SignalsBlocked::SignalsBlocked() { static_cast<void>(previous_); }
SignalsBlocked::~SignalsBlocked() = default;

int start_thread(void (*body)(void*), void* argument, size_t stack_bytes, uintptr_t& thread) {
  auto* const start = new Start{body, argument};
  thread = _beginthreadex(nullptr, static_cast<unsigned>(stack_bytes), run, start, STACK_SIZE_PARAM_IS_A_RESERVATION,
                          nullptr);
  if (thread == 0) delete start;
  return thread != 0 ? 0 : EAGAIN;
}

void detach_thread(uintptr_t thread) { CloseHandle(reinterpret_cast<HANDLE>(thread)); }

int join_thread(uintptr_t thread) {
  if (WaitForSingleObject(reinterpret_cast<HANDLE>(thread), INFINITE) != WAIT_OBJECT_0) return EINVAL;
  detach_thread(thread);
  return 0;
}

void end_this_thread() { _endthreadex(0); }

void name_this_thread(const char* name) { SetThreadDescription(GetCurrentThread(), windows::wide(name).c_str()); }

Interrupter::Interrupter() : thread_(reinterpret_cast<uintptr_t>(handle_of_this_thread(THREAD_TERMINATE))) {}

Interrupter::~Interrupter() { detach_thread(thread_); }

void Interrupter::interrupt() const { CancelSynchronousIo(reinterpret_cast<HANDLE>(thread_)); }

ProcessorClock ProcessorClock::of_this_thread() {
  thread_local const UniqueDescriptor own = windows::own(handle_of_this_thread(THREAD_QUERY_LIMITED_INFORMATION));
  ProcessorClock clock;
  clock.id_ = own.get();
  return clock;
}

int64_t ProcessorClock::nanoseconds() const {
  FILETIME created{}, ended{}, kernel{}, user{};
  if (id_ > 0) GetThreadTimes(reinterpret_cast<HANDLE>(id_), &created, &ended, &kernel, &user);
  return (std::bit_cast<int64_t>(kernel) + std::bit_cast<int64_t>(user)) * 100;
}

Semaphore::Semaphore() { new (state_.data()) std::atomic<uint32_t>(0); }

void Semaphore::post() {
  ++count_in(state_);
  WakeByAddressSingle(&count_in(state_));
}

void Semaphore::wait() { take(count_in(state_), INFINITE); }

void Semaphore::wait_for(std::chrono::nanoseconds time) {
  const int64_t milliseconds = std::chrono::ceil<std::chrono::milliseconds>(time).count();
  take(count_in(state_), static_cast<DWORD>(std::min<int64_t>(milliseconds, INFINITE - 1)));
}

}  // namespace clause::ports
