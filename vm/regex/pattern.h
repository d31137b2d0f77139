// vm/regex/pattern.h: compiled regular expressions, on PCRE2.
//
// Erlang code never holds one. What re:compile gives out is a key (the options and the source), so it can be compared,
// stored and serialised like any term; each thread compiles a key when it first meets it, and keeps a bounded cache.
// Threads: a pattern belongs to the thread that looked it up, and is valid until that thread's next lookup.
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clause::regex {

struct CompileOptions {
  uint32_t flags = 0;  // PCRE2's
  uint16_t newline = PCRE2_NEWLINE_LF;
  uint16_t backslash_r = PCRE2_BSR_UNICODE;
};

// The start of a key; the caller appends the source.
std::string key_prefix(CompileOptions options);

struct CompileError {
  std::string message;
  size_t offset = 0;
};

struct MatchLimits {
  static constexpr uint32_t kDefault = 10'000'000;
  uint32_t steps = kDefault;
  uint32_t depth = kDefault;
};

struct NamedGroup {
  std::string_view name;
  uint32_t number;
};

class Pattern {
public:
  // Gives null, having filled in the error, if the key does not compile.
  static Pattern* find(std::string_view key, CompileError& error);

  Pattern(std::string_view key, pcre2_code* code);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  // Gives what pcre2_match() does: one more than the highest group that was set, or a negative error.
  int match(std::string_view subject, size_t offset, uint32_t flags, MatchLimits limits);
  // The start and end of each group in the latest match.
  const size_t* offsets() const { return offsets_; }

  std::string_view key() const { return key_; }
  uint32_t group_count() const { return group_count_; }
  std::span<const NamedGroup> names() const { return names_; }  // sorted; a name may repeat
  bool has_unicode_option() const { return has_unicode_option_; }
  bool reads_utf8() const { return reads_utf8_; }  // by that option, or by (*UTF)
  bool crlf_is_newline() const { return crlf_is_newline_; }
  size_t weight() const;

private:
  void warm_up(size_t bytes);

  std::string key_;
  pcre2_code* code_;
  const size_t* offsets_ = nullptr;
  std::vector<NamedGroup> names_;
  uint32_t group_count_ = 0;
  size_t heat_ = 0;
  bool jit_tried_ = false;
  bool is_native_ = false;
  bool has_unicode_option_ = false;
  bool reads_utf8_ = false;
  bool crlf_is_newline_ = false;
};

std::string library_version();

}  // namespace clause::regex
