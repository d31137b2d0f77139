// bytecode/compressed_entries.cpp: calls libzstd, within the format's limit.
#include "bytecode/compressed_entries.h"

#include <zstd.h>

namespace clause::bytecode {

namespace {

constexpr size_t kLargestEntry = size_t{16} << 20;
constexpr int kLevel = 6;

}  // namespace

std::optional<std::vector<uint8_t>> compress_entry(Bytes contents) {
  if (contents.size() > kLargestEntry) return {};
  std::vector<uint8_t> frame(contents.size() - contents.size() / 8);
  const size_t size = ZSTD_compress(frame.data(), frame.size(), contents.data(), contents.size(), kLevel);
  if (ZSTD_isError(size) != 0) return {};
  frame.resize(size);
  return frame;
}

// The values that stand for an error are above the limit too.
std::optional<size_t> expanded_size(Bytes frame) {
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  return size <= kLargestEntry ? std::optional<size_t>(size) : std::nullopt;
}

std::optional<Bytes> ExpandedEntries::expand(Bytes frame) {
  const std::pair key(frame.data(), frame.size());
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = by_frame_.find(key); known != by_frame_.end()) return known->second;
  }
  const std::optional<size_t> size = expanded_size(frame);
  if (!size) return {};
  std::vector<uint8_t> contents(*size);
  if (ZSTD_decompress(contents.data(), contents.size(), frame.data(), frame.size()) != *size) return {};
  const std::lock_guard lock(mutex_);
  return by_frame_.try_emplace(key, std::move(contents)).first->second;
}

}  // namespace clause::bytecode
