// vm/nif/system_api.cpp: time, the environment, facts about the VM, and other shared libraries.
//
// Threads: any.

#include "ports/environment.h"
#include "ports/threads.h"
#include "vm/builtins/time.h"
#include "vm/nif/api.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/system.h"
#include "vm/support/dynamic_library.h"

namespace clause::nif {
namespace {

// Zero for a value that is no unit.
int64_t parts_per_second(ErlNifTimeUnit unit) {
  constexpr std::array<int64_t, 4> kParts{1, 1'000, 1'000'000, kNanosecondsPerSecond};
  return static_cast<size_t>(unit) < kParts.size() ? kParts[unit] : 0;
}

// Only the VM's own threads are promised its time.
ErlNifTime in_unit(int64_t nanoseconds, ErlNifTimeUnit unit) {
  if (enif_thread_type() == ERL_NIF_THR_UNDEFINED) return ERL_NIF_TIME_ERROR;
  return enif_convert_time_unit(nanoseconds, ERL_NIF_NSEC, unit);
}

using ErrorHandler = void (*)(void*, const char*);

void* report_if_null(void* found, ErrorHandler handler, void* argument) {
  if (found == nullptr && handler != nullptr) handler(argument, library_problem().c_str());
  return found;
}

}  // namespace

extern "C" {

// Rounds towards negative infinity.
ErlNifTime enif_convert_time_unit(ErlNifTime time, ErlNifTimeUnit from_unit, ErlNifTimeUnit to_unit) {
  const int64_t from = parts_per_second(from_unit);
  const int64_t to = parts_per_second(to_unit);
  if (from == 0 || to == 0) return ERL_NIF_TIME_ERROR;
  if (to < from) return time / (from / to) - (time % (from / to) < 0 ? 1 : 0);
  ErlNifTime converted = 0;
  return __builtin_mul_overflow(time, to / from, &converted) ? ERL_NIF_TIME_ERROR : converted;
}

ErlNifTime enif_monotonic_time(ErlNifTimeUnit unit) { return in_unit(monotonic_time(), unit); }

ErlNifTime enif_time_offset(ErlNifTimeUnit unit) { return in_unit(time_offset(), unit); }

ERL_NIF_TERM enif_now_time(ErlNifEnv* env) { return word_of(timestamp_of(env->heap, unique_microseconds())); }

ERL_NIF_TERM enif_cpu_time(ErlNifEnv* env) {
  return word_of(timestamp_of(env->heap, ports::ProcessorClock::of_this_thread().nanoseconds() / 1000));
}

ERL_NIF_TERM enif_make_unique_integer(ErlNifEnv* /*env*/, ErlNifUniqueInteger /*properties*/) {
  return word_of(next_unique_integer());
}

// Gives zero for success, a positive number if the buffer is too small, and a negative one if there is no variable.
int enif_getenv(const char* name, char* buffer, size_t* size) {
  const std::optional<std::string> value = ports::environment_variable(name);
  if (!value) return -1;
  const bool fits = value->size() < *size;
  if (fits) std::memcpy(buffer, value->c_str(), value->size() + 1);
  *size = value->size() + (fits ? 0 : 1);
  return fits ? 0 : 1;
}

void enif_system_info(ErlNifSysInfo* information, size_t size) {
  static std::string erts_version = std::to_string(kErtsMajorVersion) + ".0";
  static std::string release = "29";
  const ErlNifSysInfo all{.driver_major_version = 3,
                          .driver_minor_version = 3,
                          .erts_version = erts_version.data(),
                          .otp_release = release.data(),
                          .thread_support = 1,
                          .smp_support = 1,
                          .async_threads = 1,
                          .scheduler_threads = static_cast<int>(scheduler_count()),
                          .nif_major_version = kMajorVersion,
                          .nif_minor_version = kMinorVersion,
                          .dirty_scheduler_support = 1};
  std::memcpy(information, &all, std::min(size, sizeof all));
}

void* enif_dlopen(const char* library, ErrorHandler handler, void* argument) {
  return report_if_null(open_library(std::string(library).append(kLibrarySuffix)), handler, argument);
}

void* enif_dlsym(void* library, const char* symbol, ErrorHandler handler, void* argument) {
  return report_if_null(find_in_library(library, symbol), handler, argument);
}

}  // extern "C"

}  // namespace clause::nif
