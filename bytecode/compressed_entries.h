// bytecode/compressed_entries.h: the entries of a .cbc file that are stored as Zstandard frames.
//
// Threads: any.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "bytecode/bytes.h"

namespace clause::bytecode {

// Nothing if the contents are too large to be kept in memory, or would not shrink enough to be worth that.
std::optional<std::vector<uint8_t>> compress_entry(Bytes contents);

// Nothing if the frame's header is damaged.
std::optional<size_t> expanded_size(Bytes frame);

// Expands each entry once, and keeps it.
class ExpandedEntries {
public:
  // Nothing if the frame is damaged.
  std::optional<Bytes> expand(Bytes frame);

private:
  std::mutex mutex_;
  std::map<std::pair<const uint8_t*, size_t>, std::vector<uint8_t>> by_frame_;
};

}  // namespace clause::bytecode
