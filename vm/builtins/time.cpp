// vm/builtins/time.cpp: clocks, time units and the calendar.
//
// Threads: any scheduler.
#include "vm/builtins/time.h"

#include <chrono>
#include <ctime>

#include "vm/context/builtin.h"
#include "vm/data/arithmetic.h"
#include "vm/data/integers.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/runnable.h"
#include "vm/support/c_library.h"

namespace clause {
namespace {

constexpr int64_t kMillion = 1'000'000;
constexpr int kFirstYearOfTm = 1900;

// The parts of a second, as an integer of any size; or none().
Term parts_per_second(Term unit) {
  if (unit.is_integer()) return is_negative(unit) || unit.same_word(Term::small(0)) ? Term::none() : unit;
  if (unit.same_word("millisecond"_atom) || unit.same_word("milli_seconds"_atom)) return Term::small(1000);
  if (unit.same_word("microsecond"_atom) || unit.same_word("micro_seconds"_atom)) return Term::small(kMillion);
  if (unit.same_word("second"_atom) || unit.same_word("seconds"_atom)) return Term::small(1);
  for (const Term name : {"native"_atom, "nanosecond"_atom, "nano_seconds"_atom, "perf_counter"_atom}) {
    if (unit.same_word(name)) return Term::small(kNanosecondsPerSecond);
  }
  return Term::none();
}

// Rounds down.
Result native_unit(Context& /*context*/) { return Term::small(kNanosecondsPerSecond); }

Result convert_time_unit(Context& context, Checked<&Term::is_integer> time, Term from_unit, Term to_unit) {
  const Term from = parts_per_second(from_unit);
  const Term to = parts_per_second(to_unit);
  if (from.is_none() || to.is_none()) return badarg();
  const Result scaled = multiply(context, time, to);
  if (!scaled.ok()) return scaled;
  if (!is_negative(time)) return integer_divide(context, scaled.value(), from);
  // For a negative N, N div D rounded down is bnot (bnot N div D).
  const Term complement = bit_not(context, scaled.value()).value();
  return bit_not(context, integer_divide(context, complement, from).value());
}

int64_t system_time() { return monotonic_time() + time_offset(); }

template <int64_t (*Clock)()>
Result native_time(Context& context) {
  return make_integer(context.heap, Clock());
}

template <int64_t (*Clock)()>
Result time_in(Context& context, Term unit) {
  const Term parts = parts_per_second(unit);
  const int64_t time = Clock();
  if (parts.is_small() && time >= 0 && kNanosecondsPerSecond % parts.as_small() == 0) {
    return make_integer(context.heap, time / (kNanosecondsPerSecond / parts.as_small()));
  }
  return convert_time_unit(context, Checked<&Term::is_integer>(make_integer(context.heap, time)), "native"_atom, unit);
}

template <int64_t (*Clock)()>
Result timestamp(Context& context) {
  return timestamp_of(context.heap, Clock() / 1000);
}

Term name_of(OffsetState state) {
  if (state == OffsetState::is_volatile) return "volatile"_atom;
  return state == OffsetState::final ? "final"_atom : "preliminary"_atom;
}

Result current_offset_state(Context& /*context*/) { return name_of(offset_state()); }

Result finalize_time_offset(Context& /*context*/) {
  const OffsetState old = finalize_offset();
  if (old == OffsetState::preliminary) {
    warp_to_os_time();
    announce_time_warp();
  }
  return name_of(old);
}

Result now(Context& context) { return timestamp_of(context.heap, unique_microseconds()); }

Result unique_integer(Context& /*context*/) { return next_unique_integer(); }

Result unique_integer_with(Context& context, Term modifiers) {
  for (; modifiers.is_cons(); modifiers = modifiers.tail()) {
    if (!modifiers.head().same_word("positive"_atom) && !modifiers.head().same_word("monotonic"_atom)) return badarg();
  }
  return modifiers.is_nil() ? unique_integer(context) : badarg();
}

// The C library takes a lock for this, but knows more years than std::chrono does.
std::optional<tm> split_universal_time(int64_t seconds) {
  constexpr int64_t kFarthest = int64_t{1} << 39;
  if (seconds < -kFarthest || seconds > kFarthest) return split_time(seconds, Zone::universal);
  const std::chrono::sys_seconds moment{std::chrono::seconds(seconds)};
  const auto midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss time(moment - midnight);
  tm parts{};
  parts.tm_year = int{date.year()} - kFirstYearOfTm;
  parts.tm_mon = static_cast<int>(unsigned{date.month()}) - 1;
  parts.tm_mday = static_cast<int>(unsigned{date.day()});
  parts.tm_hour = static_cast<int>(time.hours().count());
  parts.tm_min = static_cast<int>(time.minutes().count());
  parts.tm_sec = static_cast<int>(time.seconds().count());
  return parts;
}

Result datetime_of(Heap& heap, int64_t seconds, Zone zone) {
  const std::optional<tm> split = zone == Zone::universal ? split_universal_time(seconds) : split_time(seconds, zone);
  if (!split) return badarg();
  const tm& parts = *split;
  const Term year = Term::small(int64_t{parts.tm_year} + kFirstYearOfTm);
  return heap.tuple(heap.tuple(year, Term::small(parts.tm_mon + 1), Term::small(parts.tm_mday)),
                    heap.tuple(Term::small(parts.tm_hour), Term::small(parts.tm_min), Term::small(parts.tm_sec)));
}

bool read_field(Term term, int64_t least, int64_t most, int& field) {
  if (!term.is_small() || term.as_small() < least || term.as_small() > most) return false;
  field = static_cast<int>(term.as_small());
  return true;
}

// The calendar repeats every 400 years, and std::chrono knows only some thousands of them.
int days_in_month(int year, int month) {
  return static_cast<int>(unsigned{(std::chrono::year(year % 400) / month / std::chrono::last).day()});
}

std::optional<tm> parse_datetime(Term datetime) {
  if (!datetime.is_tuple_of(2) || !Tuple(datetime)[0].is_tuple_of(3) || !Tuple(datetime)[1].is_tuple_of(3)) return {};
  const Tuple date(Tuple(datetime).elements()[0]);
  const Tuple time(Tuple(datetime).elements()[1]);
  tm parts{};
  if (!read_field(date[0], 0, INT32_MAX - 1, parts.tm_year) || !read_field(date[1], 1, 12, parts.tm_mon) ||
      !read_field(date[2], 1, days_in_month(parts.tm_year, parts.tm_mon), parts.tm_mday) ||
      !read_field(time[0], 0, 23, parts.tm_hour) || !read_field(time[1], 0, 59, parts.tm_min) ||
      !read_field(time[2], 0, 59, parts.tm_sec)) {
    return {};
  }
  parts.tm_year -= kFirstYearOfTm;
  parts.tm_mon -= 1;
  return parts;
}

template <Zone InZone>
Result current_datetime(Context& context) {
  return datetime_of(context.heap, os_system_time() / kNanosecondsPerSecond, InZone);
}

template <size_t Half>
Result half_of_localtime(Context& context) {
  const Result datetime = current_datetime<Zone::local>(context);
  return datetime.ok() ? Tuple(datetime.value())[Half] : datetime;
}

Result posixtime_to_universaltime(Context& context, SmallInt seconds) {
  return datetime_of(context.heap, seconds.value, Zone::universal);
}

Result universaltime_to_posixtime(Context& /*context*/, Term datetime) {
  auto parts = parse_datetime(datetime);
  return parts ? Term::small(join_time(*parts, Zone::universal)) : badarg();
}

// As on OTP, no time zone is applied to a date that 32 bits of seconds cannot reach back to.
std::optional<tm> parse_zoned_datetime(Term datetime) {
  constexpr int kFirstZonedYear = 1902;
  const std::optional<tm> parts = parse_datetime(datetime);
  return parts && parts->tm_year >= kFirstZonedYear - kFirstYearOfTm ? parts : std::nullopt;
}

Result universaltime_to_localtime(Context& context, Term datetime) {
  auto parts = parse_zoned_datetime(datetime);
  return parts ? datetime_of(context.heap, join_time(*parts, Zone::universal), Zone::local) : badarg();
}

Result localtime_to_universaltime_with(Context& context, Term datetime, Term daylight_saving) {
  auto parts = parse_zoned_datetime(datetime);
  if (!parts || !(daylight_saving.is_boolean() || daylight_saving.same_word("undefined"_atom))) return badarg();
  parts->tm_isdst = daylight_saving.is_boolean() ? static_cast<int>(daylight_saving.is_true()) : -1;
  return datetime_of(context.heap, join_time(*parts, Zone::local), Zone::universal);
}

Result localtime_to_universaltime(Context& context, Term datetime) {
  return localtime_to_universaltime_with(context, datetime, "undefined"_atom);
}

constexpr Builtin kBuiltins[] = {
    builtin<native_time<monotonic_time>>("erlang", "monotonic_time", Effects::local),
    builtin<time_in<monotonic_time>>("erlang", "monotonic_time", Effects::local),
    builtin<native_time<system_time>>("erlang", "system_time", Effects::local),
    builtin<time_in<system_time>>("erlang", "system_time", Effects::local),
    builtin<native_time<time_offset>>("erlang", "time_offset"),
    builtin<time_in<time_offset>>("erlang", "time_offset"),
    builtin<timestamp<system_time>>("erlang", "timestamp", Effects::local),
    builtin<now>("erlang", "now"),
    builtin<current_offset_state>("clause_system", "offset_state"),
    builtin<finalize_time_offset>("clause_system", "finalize_offset"),
    builtin<native_unit>("erts_internal", "time_unit"),
    builtin<native_unit>("erts_internal", "perf_counter_unit"),
    builtin<convert_time_unit>("erlang", "convert_time_unit"),
    builtin<unique_integer>("erlang", "unique_integer", Effects::local),
    builtin<unique_integer_with>("erlang", "unique_integer", Effects::local),
    builtin<current_datetime<Zone::universal>>("erlang", "universaltime"),
    builtin<current_datetime<Zone::local>>("erlang", "localtime"),
    builtin<half_of_localtime<0>>("erlang", "date"),
    builtin<half_of_localtime<1>>("erlang", "time"),
    builtin<posixtime_to_universaltime>("erlang", "posixtime_to_universaltime"),
    builtin<universaltime_to_posixtime>("erlang", "universaltime_to_posixtime"),
    builtin<universaltime_to_localtime>("erlang", "universaltime_to_localtime"),
    builtin<localtime_to_universaltime>("erlang", "localtime_to_universaltime"),
    builtin<localtime_to_universaltime_with>("erlang", "localtime_to_universaltime"),
    builtin<native_time<os_system_time>>("os", "system_time", Effects::local),
    builtin<time_in<os_system_time>>("os", "system_time", Effects::local),
    builtin<timestamp<os_system_time>>("os", "timestamp", Effects::local),
    builtin<native_time<monotonic_time>>("os", "perf_counter", Effects::local),
    builtin<time_in<monotonic_time>>("os", "perf_counter", Effects::local),
};
const BuiltinTable table(kBuiltins);

}  // namespace

Term timestamp_of(Heap& heap, int64_t microseconds) {
  const int64_t seconds = microseconds / kMillion;
  return heap.tuple(Term::small(seconds / kMillion), Term::small(seconds % kMillion),
                    Term::small(microseconds % kMillion));
}

int64_t unique_microseconds() {
  static constinit std::atomic<int64_t> latest{0};
  const int64_t time = system_time() / 1000;
  int64_t previous = latest.load(std::memory_order_relaxed);
  while (!latest.compare_exchange_weak(previous, std::max(time, previous + 1))) {
  }
  return std::max(time, previous + 1);
}

Term next_unique_integer() {
  static constinit std::atomic<int64_t> next{1};
  return Term::small(next.fetch_add(1));
}

}  // namespace clause
