// ports/error_names.h: what Erlang calls each errno. The folder for Windows turns that system's errors into these.
//
// Threads: any.
#pragma once

#include <string>

namespace clause::ports {

// Such as "enoent", or "unknown".
std::string error_name(int error);

namespace system {
// For one that standard C++ does not name: the name of its macro, or null.
const char* other_error_name(int error);
}  // namespace system

}  // namespace clause::ports
