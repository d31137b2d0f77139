// ports/output_entry.h: one element of an output queue, and where its text may be split between writes.
//
// Threads: guarded by its queue.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ports/descriptors.h"
#include "ports/output_stream.h"

namespace clause::ports {

// Printed text, a port's bytes (with an observer), or a marker (with `then`).
struct OutputEntry {
  int descriptor = -1;
  std::string bytes;
  size_t done = 0;
  std::shared_ptr<OutputObserver> observer;
  std::function<void()> then;
  bool discarded = false;

  // A pipe keeps a write of some kilobytes in one piece. The best place for a write to end is where a print
  // ended a line, since a report of several lines then stays together too.
  std::vector<size_t> piece_ends;
  size_t last_line_end = 0;

  std::string_view rest() const { return std::string_view(bytes).substr(done); }

  void append_text(std::string_view text) {
    const size_t piece_start = piece_ends.empty() ? 0 : piece_ends.back();
    if (bytes.size() + text.size() - piece_start > system::kAtomicWriteBytes && last_line_end > piece_start) {
      piece_ends.push_back(last_line_end);
    }
    bytes.append(text);
    if (text.ends_with('\n')) last_line_end = bytes.size();
  }

  // What to write to a pipe next: whole lines that it keeps together, or else one line that is too long for that.
  std::string_view next_lines() const {
    const auto end = std::ranges::upper_bound(piece_ends, done);
    const std::string_view piece = end == piece_ends.end() ? rest() : rest().substr(0, *end - done);
    if (piece.size() <= system::kAtomicWriteBytes) return piece;
    size_t newline = piece.rfind('\n', system::kAtomicWriteBytes - 1);
    if (newline == std::string_view::npos)
      newline = piece.substr(0, kLongestSearch).find('\n', system::kAtomicWriteBytes);
    return newline == std::string_view::npos ? piece : piece.substr(0, newline + 1);
  }

private:
  static constexpr size_t kLongestSearch = size_t{64} * 1024;
};

}  // namespace clause::ports
