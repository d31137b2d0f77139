// vm/support/posix/c_library.cpp: the C library has them all.
#include "vm/support/c_library.h"

#include <cstring>

namespace clause {

std::optional<std::tm> split_time(int64_t seconds, Zone zone) {
  const time_t time = seconds;
  std::tm parts{};
  if ((zone == Zone::local ? localtime_r(&time, &parts) : gmtime_r(&time, &parts)) == nullptr) return std::nullopt;
  return parts;
}

int64_t join_time(std::tm parts, Zone zone) {
  if (zone == Zone::universal) return timegm(&parts);
  tzset();
  if (daylight == 0) parts.tm_isdst = 0;  // the C library would invent an hour for a zone that has never had one
  return std::mktime(&parts);
}

const void* find_needle(std::string_view text, std::string_view needle) {
  return memmem(text.data(), text.size(), needle.data(), needle.size());
}

}  // namespace clause
