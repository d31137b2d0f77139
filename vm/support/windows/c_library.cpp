// vm/support/windows/c_library.cpp: the C library's calendar knows only the years 1970 to 3000. The calendar repeats
// every 400 years, weekdays and all, so any other time is moved into that range and back.
#include "vm/support/c_library.h"

#include <algorithm>
#include <climits>
#include <functional>

namespace clause {
namespace {

constexpr int64_t kDay = 86'400, kCycleYears = 400, kCycleSeconds = 146'097 * kDay;

// The whole cycles from `first` to `value`, rounded down.
int64_t cycles_since(int64_t first, int64_t value, int64_t cycle) {
  return (value - first) / cycle - ((value - first) % cycle < 0 ? 1 : 0);
}

}  // namespace

std::optional<std::tm> split_time(int64_t seconds, Zone zone) {
  const int64_t cycles = cycles_since(2 * kDay, seconds, kCycleSeconds);
  const __time64_t time = seconds - cycles * kCycleSeconds;
  std::tm parts{};
  if ((zone == Zone::local ? _localtime64_s(&parts, &time) : _gmtime64_s(&parts, &time)) != 0) return std::nullopt;
  return __builtin_add_overflow(parts.tm_year, cycles * kCycleYears, &parts.tm_year) ? std::nullopt
                                                                                     : std::optional(parts);
}

int64_t join_time(std::tm parts, Zone zone) {
  constexpr int kYear1971 = 71;
  const int64_t cycles = cycles_since(kYear1971, parts.tm_year, kCycleYears);
  parts.tm_year = static_cast<int>(parts.tm_year - cycles * kCycleYears);
  if (zone == Zone::universal) return _mkgmtime64(&parts) + cycles * kCycleSeconds;
  _tzset();
  if (_daylight != 0 && parts.tm_isdst < 0) return _mktime64(&parts) + cycles * kCycleSeconds;
  // The caller has said which offset holds.
  const int64_t offset = _timezone + (_daylight != 0 && parts.tm_isdst > 0 ? _dstbias : 0);
  return _mkgmtime64(&parts) + offset + cycles * kCycleSeconds;
}

const void* find_needle(std::string_view text, std::string_view needle) {
  const auto found = std::search(text.begin(), text.end(), std::boyer_moore_searcher(needle.begin(), needle.end()));
  return found != text.end() ? &*found : nullptr;
}

}  // namespace clause
