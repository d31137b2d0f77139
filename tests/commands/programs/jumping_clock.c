// For LD_PRELOAD: the system's clock is an hour ahead while the file "ahead" exists.
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec* time) {
  const int result = (int)syscall(SYS_clock_gettime, clock, time);
  if (clock == CLOCK_REALTIME && access("ahead", F_OK) == 0) time->tv_sec += 3600;
  return result;
}
