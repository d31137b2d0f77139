// vm/support/log.h: the VM's own diagnostics, on standard error and quiet by default. Any thread.
#pragma once

#include <string>
#include <string_view>

namespace clause {

// One of spdlog's level names. Set before any process runs.
void set_log_level(const std::string& level);

// Whether log_debug() would print, so that a message is worth composing.
bool logs_debug();

void log_debug(std::string_view message);
void log_warning(std::string_view message);

}  // namespace clause
