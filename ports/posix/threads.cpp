// ports/posix/threads.cpp: threads and their signal masks, on POSIX systems.
//
// Threads: any.
#include "ports/threads.h"

#include <pthread.h>

#include <bit>
#include <csignal>
#include <memory>

#include "ports/affinity.h"

namespace clause::ports {
namespace {

// Ignored by default and sent only to processes that ask for it, so it disturbs nobody.
constexpr int kInterruptSignal = SIGURG;

struct Start {
  void (*body)(void*);
  void* argument;
};

void* run(void* owned) {
  // Freed last: a thread's first call of free() makes malloc set up an arena, which would slow every program's start.
  const std::unique_ptr<Start> start(static_cast<Start*>(owned));
  shed_inherited_binding();
  start->body(start->argument);
  return nullptr;
}

}  // namespace

SignalsBlocked::SignalsBlocked() {
  static_assert(sizeof(sigset_t) <= sizeof previous_);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, reinterpret_cast<sigset_t*>(previous_.data()));
}

SignalsBlocked::~SignalsBlocked() {
  pthread_sigmask(SIG_SETMASK, reinterpret_cast<sigset_t*>(previous_.data()), nullptr);
}

int start_thread(void (*body)(void*), void* argument, size_t stack_bytes, uintptr_t& thread) {
  constexpr size_t kMegabyte = size_t{1} << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t usual_bytes = 0;
  pthread_attr_getstacksize(&attributes, &usual_bytes);
  if (stack_bytes == 0 && usual_bytes < kMegabyte) stack_bytes = 8 * kMegabyte;  // macOS would give half of one
  if (stack_bytes != 0) pthread_attr_setstacksize(&attributes, stack_bytes);
  auto* const start = new Start{body, argument};
  pthread_t started{};
  const int error = pthread_create(&started, &attributes, run, start);
  pthread_attr_destroy(&attributes);
  if (error != 0) delete start;
  thread = std::bit_cast<uintptr_t>(started);
  return error;
}

void detach_thread(uintptr_t thread) { pthread_detach(std::bit_cast<pthread_t>(thread)); }

int join_thread(uintptr_t thread) { return pthread_join(std::bit_cast<pthread_t>(thread), nullptr); }

void end_this_thread() { pthread_exit(nullptr); }

Interrupter::Interrupter() : thread_(std::bit_cast<uintptr_t>(pthread_self())) {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(kInterruptSignal, &action, nullptr);
  sigset_t interruption;
  sigemptyset(&interruption);
  sigaddset(&interruption, kInterruptSignal);
  pthread_sigmask(SIG_UNBLOCK, &interruption, nullptr);
}

Interrupter::~Interrupter() = default;

void Interrupter::interrupt() const { pthread_kill(std::bit_cast<pthread_t>(thread_), kInterruptSignal); }

}  // namespace clause::ports
