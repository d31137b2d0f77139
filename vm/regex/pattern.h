// vm/regex/pattern.h: compiled regular expressions, on PCRE2.
//
// Erlang code never holds one. What re:compile gives out is a key (the options and the source), so it can be compared,
// stored and serialised like any term; each thread compiles a key when it first meets it, and keeps a bounded cache.
// Threads: a pattern belongs to the thread that looked it up, and is valid until that thread's next lookup.
// What share() gives is for any thread.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/regex/library.h"
#include "vm/support/abandonable.h"

namespace clause::regex {

class MatchMemory;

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

struct MatchRequest {
  size_t offset;
  uint32_t flags;  // PCRE2's
  MatchLimits limits;
};

struct Match {
  static constexpr int kAbandoned = 1;

  size_t start() const { return offsets[0]; }
  size_t end() const { return offsets[1]; }
  uint32_t group_count() const { return static_cast<uint32_t>(offsets.size() / 2); }

  int error = 0;  // kAbandoned or one of PCRE2's, such as PCRE2_ERROR_NOMATCH
  // The start and end of each group, up to the last that was set. Valid until the thread's next match.
  std::span<const size_t> offsets;
  bool saw_tick = false;  // see abandonable.h
};

struct NamedGroup {
  std::string_view name;
  uint32_t number;
};

class Pattern : public std::enable_shared_from_this<Pattern> {
public:
  // Gives null, having filled in the error, if the key does not compile.
  static Pattern* find(std::string_view key, CompileError& error);

  Pattern(std::string_view key, pcre2_code* code);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  Match match(std::string_view subject, const MatchRequest& request, StopTest must_stop) const;
  // Before a match of that many bytes: makes native code once the pattern has been used enough.
  void warm_up(size_t bytes);
  std::shared_ptr<const Pattern> share();
  bool is_native() const { return is_native_; }

  std::string_view key() const { return key_; }
  std::string_view source() const { return key().substr(sizeof(CompileOptions)); }
  uint32_t group_count() const { return group_count_; }
  std::span<const NamedGroup> names() const { return names_; }  // sorted; a name may repeat
  bool has_unicode_option() const { return has_unicode_option_; }
  bool reads_utf8() const { return reads_utf8_; }  // by that option, or by (*UTF)
  bool crlf_is_newline() const { return crlf_is_newline_; }
  size_t weight() const;

private:
  void make_native();
  int run(std::string_view subject, const MatchRequest& request, const MatchMemory& memory) const;

  std::string key_;
  pcre2_code* code_;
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
