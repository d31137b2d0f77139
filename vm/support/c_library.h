// vm/support/c_library.h: functions that POSIX has and standard C++ lacks, and that Windows needs others for.
//
// Threads: any.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string_view>

namespace clause {

enum class Zone : uint8_t { universal, local };

// Between seconds since 1970 and the calendar, for any year that an int holds. A zone without summer time ignores
// tm_isdst.
std::optional<std::tm> split_time(int64_t seconds, Zone zone);
int64_t join_time(std::tm parts, Zone zone);

// As memmem().
const void* find_needle(std::string_view text, std::string_view needle);

}  // namespace clause
