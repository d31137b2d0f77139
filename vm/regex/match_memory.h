// vm/regex/match_memory.h: what PCRE2 needs to run a match, and all that it allocates meanwhile.
//
// A match that is abandoned leaves PCRE2's records of its blocks in any state, so they are listed and freed here.
// Threads: the one that made it.
#pragma once

#include <vector>

#include "vm/regex/library.h"

namespace clause::regex {

class MatchMemory {
public:
  MatchMemory(uint32_t groups, pcre2_jit_stack* jit_stack);
  MatchMemory(const MatchMemory&) = delete;
  MatchMemory& operator=(const MatchMemory&) = delete;
  ~MatchMemory();

  // False for want of memory too.
  bool has_room_for(uint32_t groups) const { return groups < offset_pairs_; }
  // The interpreter keeps its places to go back to here, and a deep match leaves very many.
  bool is_swollen() const { return is_swollen_; }

  pcre2_match_data* data() const { return data_; }
  pcre2_match_context* context() const { return context_; }
  size_t* offsets() const { return pcre2_get_ovector_pointer(data_); }

private:
  static void* allocate(size_t bytes, void* memory);
  static void deallocate(void* block, void* memory);

  std::vector<void*> blocks_;
  pcre2_match_data* data_ = nullptr;
  pcre2_match_context* context_ = nullptr;
  uint32_t offset_pairs_ = 0;
  bool is_swollen_ = false;
};

}  // namespace clause::regex
