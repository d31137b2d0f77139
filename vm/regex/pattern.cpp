// vm/regex/pattern.cpp: compiling, caching and running patterns.
//
// Threads: everything here is the calling thread's own.
#include "vm/regex/pattern.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <unordered_map>

#include "vm/memory/memory_limit.h"
#include "vm/support/owned.h"

namespace clause::regex {
namespace {

// Native code costs about as much to make as the interpreter spends on this much heat.
constexpr size_t kHeatForJit = 4096;
constexpr size_t kHeatPerMatch = 128;

constexpr size_t kCacheBytes = size_t{32} << 20;
constexpr size_t kNativeBytesPerByte = 16;
constexpr size_t kMinJitStack = size_t{32} << 10;
constexpr size_t kMaxJitStack = size_t{4} << 20;
constexpr size_t kMostKeptBytes = size_t{1} << 20;
constexpr uint32_t kMinGroups = 32;

// The rest would let a forged key switch off PCRE2's checks.
constexpr uint32_t kAllowedFlags = PCRE2_UTF | PCRE2_ANCHORED | PCRE2_CASELESS | PCRE2_DOLLAR_ENDONLY | PCRE2_DOTALL |
                                   PCRE2_EXTENDED | PCRE2_FIRSTLINE | PCRE2_MULTILINE | PCRE2_NO_AUTO_CAPTURE |
                                   PCRE2_DUPNAMES | PCRE2_UNGREEDY | PCRE2_NO_START_OPTIMIZE | PCRE2_UCP |
                                   PCRE2_NEVER_UTF;

struct KeyHash {
  size_t operator()(std::string_view key) const { return XXH3_64bits(key.data(), key.size()); }
};

// The interpreter keeps its places to go back to in the match data, where a deep match leaves very many.
struct Workspace {
  Workspace() { pcre2_jit_stack_assign(match_context.get(), nullptr, jit_stack.get()); }

  static void* allocate(size_t bytes, void* own) {
    static_cast<Workspace*>(own)->is_swollen |= bytes > kMostKeptBytes;
    return allocate_if_fits(bytes);
  }

  pcre2_match_data* data_for(uint32_t groups) {
    if (match_data == nullptr || pcre2_get_ovector_count(match_data.get()) <= groups) {
      match_data.reset(pcre2_match_data_create(std::max(groups + 1, kMinGroups), memory.get()));
    }
    return match_data.get();
  }

  // Gives the offsets of the latest match, in their new place.
  const size_t* shed_memory() {
    const auto swollen = std::move(match_data);
    const uint32_t count = pcre2_get_ovector_count(swollen.get());
    size_t* offsets = pcre2_get_ovector_pointer(data_for(count - 1));
    std::copy_n(pcre2_get_ovector_pointer(swollen.get()), 2 * count, offsets);
    is_swollen = false;
    return offsets;
  }

  bool is_swollen = false;
  Owned<pcre2_general_context, pcre2_general_context_free> memory{
      pcre2_general_context_create(allocate, [](void* block, void* /*own*/) { std::free(block); }, this)};
  std::unordered_map<std::string_view, std::unique_ptr<Pattern>, KeyHash> cache;
  size_t cache_weight = 0;
  Owned<pcre2_match_data, pcre2_match_data_free> match_data;
  Owned<pcre2_match_context, pcre2_match_context_free> match_context{pcre2_match_context_create(nullptr)};
  Owned<pcre2_jit_stack, pcre2_jit_stack_free> jit_stack{pcre2_jit_stack_create(kMinJitStack, kMaxJitStack, nullptr)};
};

Workspace& workspace() {
  thread_local Workspace own;
  return own;
}

template <class T>
T info(const pcre2_code* code, uint32_t what) {
  T value{};
  pcre2_pattern_info(code, what, &value);
  return value;
}

pcre2_code* compile(std::string_view key, CompileError& error) {
  CompileOptions options;
  if (key.size() < sizeof options) return nullptr;
  std::memcpy(&options, key.data(), sizeof options);
  key.remove_prefix(sizeof options);

  const Owned<pcre2_compile_context, pcre2_compile_context_free> context(pcre2_compile_context_create(nullptr));
  pcre2_set_newline(context.get(), options.newline);
  pcre2_set_bsr(context.get(), options.backslash_r);
  int code = 0;
  pcre2_code* compiled = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(key.data()), key.size(),
                                       options.flags & kAllowedFlags, &code, &error.offset, context.get());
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

  pcre2_code* code = compile(key, error);
  if (code == nullptr) return nullptr;
  auto pattern = std::make_unique<Pattern>(key, code);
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
      group_count_(info<uint32_t>(code, PCRE2_INFO_CAPTURECOUNT)),
      has_unicode_option_((info<uint32_t>(code, PCRE2_INFO_ARGOPTIONS) & PCRE2_UTF) != 0),
      reads_utf8_((info<uint32_t>(code, PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF) != 0) {
  const auto newline = info<uint32_t>(code, PCRE2_INFO_NEWLINE);
  crlf_is_newline_ = newline == PCRE2_NEWLINE_CRLF || newline == PCRE2_NEWLINE_ANY || newline == PCRE2_NEWLINE_ANYCRLF;

  // Each entry of the name table is a big-endian group number, then the name.
  const auto* entry = info<const uint8_t*>(code, PCRE2_INFO_NAMETABLE);
  for (auto left = info<uint32_t>(code, PCRE2_INFO_NAMECOUNT); left > 0; --left) {
    names_.push_back({reinterpret_cast<const char*>(entry + 2), uint32_t{entry[0]} << 8 | entry[1]});
    entry += info<uint32_t>(code, PCRE2_INFO_NAMEENTRYSIZE);
  }
}

Pattern::~Pattern() { pcre2_code_free(code_); }

size_t Pattern::weight() const { return key_.size() + info<size_t>(code_, PCRE2_INFO_SIZE) * kNativeBytesPerByte; }

void Pattern::warm_up(size_t bytes) {
  heat_ += kHeatPerMatch + bytes;
  if (heat_ < kHeatForJit) return;
  jit_tried_ = true;
  is_native_ = pcre2_jit_compile(code_, PCRE2_JIT_COMPLETE) == 0 && info<size_t>(code_, PCRE2_INFO_JITSIZE) > 0;
}

int Pattern::match(std::string_view subject, size_t offset, uint32_t flags, MatchLimits limits) {
  if (!jit_tried_) warm_up(subject.size() - offset);
  Workspace& own = workspace();
  pcre2_match_data* data = own.data_for(group_count_);
  pcre2_match_context* context = own.match_context.get();
  offsets_ = pcre2_get_ovector_pointer(data);
  pcre2_set_match_limit(context, limits.steps);
  pcre2_set_depth_limit(context, limits.depth);
  const auto* bytes = reinterpret_cast<PCRE2_SPTR>(subject.data());

  // Native code counts steps in its own way, and has no depth, so a caller's limits need the interpreter.
  if (is_native_ && limits.steps == MatchLimits::kDefault && limits.depth == MatchLimits::kDefault) {
    const bool needs_checks = (flags & PCRE2_ANCHORED) != 0 || (reads_utf8_ && (flags & PCRE2_NO_UTF_CHECK) == 0);
    const auto run = needs_checks ? pcre2_match : pcre2_jit_match;
    const int result = run(code_, bytes, subject.size(), offset, flags, data, context);
    if (result != PCRE2_ERROR_JIT_STACKLIMIT) return result;
  }
  const int result = pcre2_match(code_, bytes, subject.size(), offset, flags | PCRE2_NO_JIT, data, context);
  if (own.is_swollen) offsets_ = own.shed_memory();
  return result;
}

std::string library_version() {
  char text[64];
  pcre2_config(PCRE2_CONFIG_VERSION, text);
  return text;
}

}  // namespace clause::regex
