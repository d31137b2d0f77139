// vm/launch/emulator_flags.h: erl's flags that start with a plus sign.
//
// Threads: the main one reads them from the command line; after that, any.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "vm/launch/erl_words.h"

namespace clause {

struct SchedulerCounts {
  size_t configured, online;
};

class EmulatorFlags {
public:
  // Reads the flag at the start of the words, and gives how many it took. Throws FlagError.
  size_t take(std::span<const std::string> words);

  bool empty() const { return values_.empty(); }
  // By its name without the sign, such as "hms". Of a flag that is given twice, the later counts.
  std::optional<std::string> text(std::string_view name) const;
  std::optional<size_t> number(std::string_view name) const;
  // From +S and +SP. Throws FlagError.
  std::optional<SchedulerCounts> schedulers() const;
  // From +SDcpu and +SDPcpu, beside that many normal ones. Throws FlagError.
  std::optional<SchedulerCounts> dirty_schedulers(size_t normal) const;

private:
  std::optional<SchedulerCounts> counts(const std::string& flag, const std::string& share_flag,
                                        size_t by_default) const;

  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace clause
