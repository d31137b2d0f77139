// bytecode/coverage.h: the counters that lowering adds to a module for code:get_coverage/2. Plain data.
//
// They are only ever added as a module is loaded, so no .cbc file holds them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace clause::bytecode {

enum class CoverageMode : uint8_t { none, function, function_counters, line, line_counters };

// Each function has the counter with its own index, and those of the lines follow. The code counts by calling
// clause_code:count_visit(Counters, Index).
struct Coverage {
  struct Line {
    uint32_t location;
    int64_t cover_id;
  };

  bool counts_lines() const { return mode >= CoverageMode::line; }

  // The wanted mode. Lowering changes it to the one that the module allows, or insists on.
  CoverageMode mode = CoverageMode::none;
  uint32_t counters_literal = 0;  // a placeholder, which the loader replaces with the counters
  std::vector<Line> lines;
  // By the position of an instruction in the .beam file. The compiler copies some code, such as that after `after`.
  std::map<uint32_t, std::size_t> line_indexes;
};

}  // namespace clause::bytecode
