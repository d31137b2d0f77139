// vm/support/linux/tick_timer.cpp: a timer of the kernel's, on the thread's own processor time.
#include "vm/support/posix/tick_timer.h"

#include <unistd.h>

#include <csignal>
#include <ctime>

namespace clause {

struct TickTimer {
  timer_t id;
};

TickTimer* create_tick_timer() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGVTALRM;
  event._sigev_un._tid = gettid();
  timer_t id{};
  return timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &id) == 0 ? new TickTimer{id} : nullptr;
}

void set_tick_timer(TickTimer& timer) {
  constexpr itimerspec kOneTick{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = kTick.count()}};
  timer_settime(timer.id, 0, &kOneTick, nullptr);
}

void destroy_tick_timer(TickTimer* timer) {
  timer_delete(timer->id);
  delete timer;
}

}  // namespace clause
