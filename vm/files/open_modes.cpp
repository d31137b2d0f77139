// vm/files/open_modes.cpp: reads a list of modes.
//
// Threads: no shared state.
#include "vm/files/open_modes.h"

#include <algorithm>

#include "vm/context/builtin.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr std::chrono::milliseconds kDefaultDelay{2000};
constexpr std::chrono::milliseconds kLongestDelay = std::chrono::hours(24);

size_t buffer_size(Term size) { return std::min(Natural(size).value, kLargestBufferBytes); }

bool add_mode(Term mode, ports::OpenModes& modes) {
  if (mode.same_word("read"_atom)) modes.read = true;
  if (mode.same_word("write"_atom)) modes.write = true;
  if (mode.same_word("append"_atom)) modes.write = modes.append = true;
  if (mode.same_word("exclusive"_atom)) modes.write = modes.exclusive = true;
  if (mode.same_word("sync"_atom)) modes.sync = true;
  if (mode.same_word("directory"_atom)) modes.directory = true;
  if (mode.same_word("read_ahead"_atom)) modes.read_ahead = kDefaultBufferBytes;
  if (mode.same_word("delayed_write"_atom)) {
    modes.delay_bytes = kDefaultBufferBytes;
    modes.delay = kDefaultDelay;
  }
  if (is_tagged_pair(mode, "read_ahead"_atom)) {
    if (!Natural::accepts(Tuple(mode)[1])) return false;
    modes.read_ahead = buffer_size(Tuple(mode)[1]);
  }
  if (is_tagged_tuple(mode, "delayed_write"_atom, 3)) {
    if (!Natural::accepts(Tuple(mode)[1]) || !Natural::accepts(Tuple(mode)[2])) return false;
    modes.delay_bytes = buffer_size(Tuple(mode)[1]);
    modes.delay = std::min(std::chrono::milliseconds(Tuple(mode)[2].as_small()), kLongestDelay);
  }
  return true;
}

}  // namespace

std::optional<ports::OpenModes> parse_modes(ListElements list) {
  ports::OpenModes modes;
  for (const Term mode : list) {
    if (!add_mode(mode, modes)) return std::nullopt;
  }
  if (!modes.write) modes.read = true;
  return modes;
}

}  // namespace clause
