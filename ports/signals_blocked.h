// ports/signals_blocked.h: blocks every signal for a scope.
//
// Threads: affects the calling thread, and those that it starts meanwhile, which inherit its mask.
#pragma once

#include <pthread.h>

#include <csignal>

namespace clause::ports {

class SignalsBlocked {
public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
  sigset_t previous_{};
};

}  // namespace clause::ports
