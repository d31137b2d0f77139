// vm/support/log.cpp: the only file that knows spdlog.
#include "vm/support/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace clause {
namespace {

spdlog::level::level_enum threshold = spdlog::level::warn;

// Made at the first message, so that a quiet run pays nothing.
void write(spdlog::level::level_enum level, std::string_view message) {
  if (level < threshold) return;
  static auto* const logger = [] {
    auto* made = new spdlog::logger("clause-vm", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%n: %l: %v");
    made->set_level(spdlog::level::trace);
    return made;
  }();
  logger->log(level, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace

void set_log_level(const std::string& level) { threshold = spdlog::level::from_str(level); }
bool logs_debug() { return threshold <= spdlog::level::debug; }
void log_debug(std::string_view message) { write(spdlog::level::debug, message); }
void log_warning(std::string_view message) { write(spdlog::level::warn, message); }

}  // namespace clause
