// vm/regex/pattern.cpp: compiling, caching and running patterns.
//
// Threads: each has its own workspace.
#include "vm/regex/pattern.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <unordered_map>

#include "vm/regex/match_memory.h"
#include "vm/regex/native_subset.h"
#include "vm/support/owned.h"

namespace clause::regex {
namespace {

// Native code costs about as much to make as the interpreter spends on this much heat.
constexpr size_t kHeatForJit = 4096;
constexpr size_t kHeatPerMatch = 128;

// Native code counts fewer steps than the interpreter, which alone can say whether a long match passes the limit.
constexpr uint32_t kMostNativeSteps = MatchLimits::kDefault / 32;

constexpr size_t kCacheBytes = size_t{32} << 20;
constexpr size_t kNativeBytesPerByte = 16;
constexpr size_t kMinJitStack = size_t{32} << 10;
constexpr size_t kMaxJitStack = size_t{4} << 20;

// The rest would let a forged key switch off PCRE2's checks.
constexpr uint32_t kAllowedFlags = PCRE2_UTF | PCRE2_ANCHORED | PCRE2_CASELESS | PCRE2_DOLLAR_ENDONLY | PCRE2_DOTALL |
                                   PCRE2_EXTENDED | PCRE2_FIRSTLINE | PCRE2_MULTILINE | PCRE2_NO_AUTO_CAPTURE |
                                   PCRE2_DUPNAMES | PCRE2_UNGREEDY | PCRE2_NO_START_OPTIMIZE | PCRE2_UCP |
                                   PCRE2_NEVER_UTF;

struct KeyHash {
  size_t operator()(std::string_view key) const { return XXH3_64bits(key.data(), key.size()); }
};

struct Workspace {
  std::unordered_map<std::string_view, std::shared_ptr<Pattern>, KeyHash> cache;
  size_t cache_weight = 0;
  Owned<pcre2_jit_stack, pcre2_jit_stack_free> jit_stack{pcre2_jit_stack_create(kMinJitStack, kMaxJitStack, nullptr)};
  std::optional<MatchMemory> memory;
  std::vector<size_t> kept_offsets;  // of a match whose memory has been given back
};

Workspace& workspace() {
  thread_local Workspace own;
  return own;
}

pcre2_code* compile(std::string_view key, uint32_t extra_flags, CompileError& error) {
  CompileOptions options;
  if (key.size() < sizeof options) return nullptr;
  std::memcpy(&options, key.data(), sizeof options);
  key.remove_prefix(sizeof options);

  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(pcre2_compile_context_create(nullptr));
  pcre2_set_newline(context.get(), options.newline);
  pcre2_set_bsr(context.get(), options.backslash_r);
  int code = 0;
  const uint32_t flags = (options.flags & kAllowedFlags) | extra_flags;
  pcre2_code* compiled =
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(key.data()), key.size(), flags, &code, &error.offset, context.get());
  if (compiled == nullptr) {
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(code, message, sizeof message);
    error.message = reinterpret_cast<const char*>(message);
  }
  return compiled;
}

}  // namespace

std::string key_prefix(CompileOptions options) { return {reinterpret_cast<const char*>(&options), sizeof options}; }

Pattern* Pattern::find(std::string_view key, CompileError& error) {
  Workspace& own = workspace();
  if (const auto found = own.cache.find(key); found != own.cache.end()) return found->second.get();

  pcre2_code* code = compile(key, 0, error);
  if (code == nullptr) return nullptr;
  auto pattern = std::make_shared<Pattern>(key, code);
  own.cache_weight += pattern->weight();
  // Any victim will do: one that is still in use is soon compiled again.
  while (own.cache_weight > kCacheBytes && !own.cache.empty()) {
    own.cache_weight -= own.cache.begin()->second->weight();
    own.cache.erase(own.cache.begin());
  }
  const std::string_view stored_key = pattern->key();
  return own.cache.emplace(stored_key, std::move(pattern)).first->second.get();
}

Pattern::Pattern(std::string_view key, pcre2_code* code)
    : key_(key),
      code_(code),
      group_count_(pattern_info<uint32_t>(code, PCRE2_INFO_CAPTURECOUNT)),
      has_unicode_option_((pattern_info<uint32_t>(code, PCRE2_INFO_ARGOPTIONS) & PCRE2_UTF) != 0),
      reads_utf8_((pattern_info<uint32_t>(code, PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF) != 0) {
  const auto newline = pattern_info<uint32_t>(code, PCRE2_INFO_NEWLINE);
  crlf_is_newline_ = newline == PCRE2_NEWLINE_CRLF || newline == PCRE2_NEWLINE_ANY || newline == PCRE2_NEWLINE_ANYCRLF;

  // Each entry of the name table is a big-endian group number, then the name.
  const auto* entry = pattern_info<const uint8_t*>(code, PCRE2_INFO_NAMETABLE);
  for (auto left = pattern_info<uint32_t>(code, PCRE2_INFO_NAMECOUNT); left > 0; --left) {
    names_.push_back({reinterpret_cast<const char*>(entry + 2), uint32_t{entry[0]} << 8 | entry[1]});
    entry += pattern_info<uint32_t>(code, PCRE2_INFO_NAMEENTRYSIZE);
  }
}

Pattern::~Pattern() { pcre2_code_free(code_); }

size_t Pattern::weight() const {
  return key_.size() + pattern_info<size_t>(code_, PCRE2_INFO_SIZE) * kNativeBytesPerByte;
}

void Pattern::warm_up(size_t bytes) {
  heat_ += kHeatPerMatch + bytes;
  if (heat_ >= kHeatForJit) make_native();
}

void Pattern::make_native() {
  if (jit_tried_) return;
  jit_tried_ = true;
  CompileError ignored;
  const Owned<pcre2_code, pcre2_code_free> itemised(compile(key_, PCRE2_AUTO_CALLOUT, ignored));
  if (!itemised || !is_in_native_subset(source(), itemised.get())) return;
  is_native_ = pcre2_jit_compile(code_, PCRE2_JIT_COMPLETE) == 0 && pattern_info<size_t>(code_, PCRE2_INFO_JITSIZE) > 0;
}

// Native code is made now or never, since that changes the pattern. The pool's stacks are also too small for it.
std::shared_ptr<const Pattern> Pattern::share() {
  make_native();
  return shared_from_this();
}

Match Pattern::match(std::string_view subject, const MatchRequest& request, StopTest must_stop) const {
  Workspace& own = workspace();
  if (!own.memory || !own.memory->has_room_for(group_count_)) {
    own.memory.emplace(group_count_, own.jit_stack.get());
    if (!own.memory->has_room_for(group_count_)) return {.error = PCRE2_ERROR_NOMEMORY};
  }

  int count = 0;
  const CallEnd end = run_abandonable(must_stop, [&] { count = run(subject, request, *own.memory); });
  if (end == CallEnd::abandoned) {
    own.memory.reset();
    return {.error = Match::kAbandoned};
  }
  Match match{.error = std::min(count, 0), .saw_tick = end == CallEnd::after_tick};
  if (count > 0) match.offsets = {own.memory->offsets(), 2 * static_cast<size_t>(count)};
  if (own.memory->is_swollen()) {
    own.kept_offsets.assign(match.offsets.begin(), match.offsets.end());
    match.offsets = own.kept_offsets;
    own.memory.reset();
  }
  return match;
}

// Gives what pcre2_match() does. It may be abandoned at any instruction.
int Pattern::run(std::string_view subject, const MatchRequest& request, const MatchMemory& memory) const {
  const auto [offset, flags, limits] = request;
  const auto* bytes = reinterpret_cast<PCRE2_SPTR>(subject.data());
  pcre2_set_depth_limit(memory.context(), limits.depth);

  // Native code counts steps in its own way, and has no depth, so a caller's limits need the interpreter.
  const bool has_default_limits = limits.steps == MatchLimits::kDefault && limits.depth == MatchLimits::kDefault;
  if (is_native_ && has_default_limits && (flags & PCRE2_NO_JIT) == 0) {
    const bool needs_checks = (flags & PCRE2_ANCHORED) != 0 || (reads_utf8_ && (flags & PCRE2_NO_UTF_CHECK) == 0);
    const auto entry = needs_checks ? pcre2_match : pcre2_jit_match;
    pcre2_set_match_limit(memory.context(), kMostNativeSteps);
    const int result = entry(code_, bytes, subject.size(), offset, flags, memory.data(), memory.context());
    if (result != PCRE2_ERROR_JIT_STACKLIMIT && result != PCRE2_ERROR_MATCHLIMIT) return result;
  }
  pcre2_set_match_limit(memory.context(), limits.steps);
  return pcre2_match(code_, bytes, subject.size(), offset, flags | PCRE2_NO_JIT, memory.data(), memory.context());
}

std::string library_version() {
  char text[64];
  pcre2_config(PCRE2_CONFIG_VERSION, text);
  return text;
}

}  // namespace clause::regex
