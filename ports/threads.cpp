// ports/threads.cpp: threads in the background.
//
// Threads: any.
#include "ports/threads.h"

#include <memory>

namespace clause::ports {

bool start_detached_thread(std::function<void()> body, size_t stack_bytes) {
  using Body = std::function<void()>;
  const auto run = [](void* owned) { (*std::unique_ptr<Body>(static_cast<Body*>(owned)))(); };
  auto owned = std::make_unique<Body>(std::move(body));
  uintptr_t thread = 0;
  if (start_thread(run, owned.get(), stack_bytes, thread) != 0) return false;
  owned.release();  // NOLINT(*-unused-return-value): the thread has it
  detach_thread(thread);
  return true;
}

bool start_background_thread(std::function<void()> body, size_t stack_bytes) {
  const SignalsBlocked blocked;
  return start_detached_thread(std::move(body), stack_bytes);
}

}  // namespace clause::ports
