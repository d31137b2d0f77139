// vm/regex/native_subset.cpp: judging a pattern's items, each of which comes with its quantifier.
//
// The tests are on the text, so a literal that looks like refused syntax is refused too. That costs only speed.
#include "vm/regex/native_subset.h"

#include <algorithm>
#include <utility>

namespace clause::regex {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool contains(std::string_view item, std::string_view part) { return item.find(part) != kNowhere; }
bool contains_any(std::string_view item, std::string_view bytes) { return item.find_first_of(bytes) != kNowhere; }

// Not an atomic group, a condition, a recursion or a verb.
bool is_plain_opening(std::string_view item) {
  if (item.starts_with("(*") || item.starts_with("(?<*")) return false;
  if (!item.starts_with("(?")) return true;
  item.remove_prefix(2);
  if (item.starts_with('=') || item.starts_with('!') || item.starts_with('<') || item.starts_with("P<")) return true;
  item.remove_prefix(std::min(item.find_first_not_of("imnsxJU-^"), item.size()));
  return item.starts_with(':') || item.starts_with(')');
}

// Before 10.43, native code may pass over a match of such as (a|)b*c.
bool has_empty_alternative(std::string_view source) {
  return contains(source, "|)") || contains(source, "||") || contains(source, "(|") || contains(source, ":|");
}

// What follows the class, the escaped character or the one character that an item begins with.
std::string_view quantifier_of(std::string_view item) {
  if (item.starts_with("\\p{") || item.starts_with("\\P{")) return item.substr(item.find('}') + 1);
  if (item.starts_with('[')) return item.substr(item.rfind(']') + 1);
  return item.substr(std::min<size_t>(item.starts_with('\\') ? 2 : 1, item.size()));
}

// Native code skips to where the first few characters of a match could be. In working those out, it mixes up the count
// of a repeat such as {2} with what lies on another path through the pattern.
class PrefixCheck {
public:
  void add(std::string_view item) {
    if (item.starts_with('(')) {
      if (!contains(item, ")")) ++depth_;
    } else if (item.starts_with('|')) {
      has_paths_ |= in_prefix_ || depth_ == 0;
      in_prefix_ |= depth_ == 0;
    } else if (item.starts_with(')')) {
      --depth_;
      has_paths_ |= in_prefix_ && contains_any(item, "?*,");
    } else if (in_prefix_) {
      const std::string_view quantifier = quantifier_of(item);
      has_count_ |= contains(quantifier, "{");
      has_paths_ |= !quantifier.starts_with('+') && contains_any(quantifier, "?*0");
      in_prefix_ = depth_ > 0 || !quantifier.starts_with('+');
    }
  }

  bool is_safe() const { return !(has_count_ && has_paths_); }

private:
  int depth_ = 0;
  bool in_prefix_ = true;
  bool has_count_ = false;
  bool has_paths_ = false;
};

struct Judge {
  bool accepts(std::string_view item) {
    prefix.add(item);
    if (contains(item, "(?#") || contains(item, "\\Q") || contains(item, "\\E")) return false;  // hides a quantifier
    if (item.starts_with('(')) {
      const bool opens_lookbehind = item.starts_with("(?<=") || item.starts_with("(?<!");
      return !std::exchange(in_lookbehind, opens_lookbehind) && is_plain_opening(item);
    }
    if (item.starts_with(')')) {
      in_lookbehind = false;
      const bool is_possessive = item.find('+', 2) != kNowhere;
      return !is_possessive && !contains(item, "0}");
    }
    const bool may_vary_in_length = contains_any(item, "?,R");
    const bool is_class_of_properties = item.starts_with('[') && (contains(item, "\\p") || contains(item, "\\P"));
    return !(in_lookbehind && may_vary_in_length) && (reads_utf8 || !is_class_of_properties);
  }

  std::string_view source;
  bool reads_utf8;
  bool in_lookbehind = false;
  PrefixCheck prefix;
};

}  // namespace

bool is_in_native_subset(std::string_view source, const pcre2_code* itemised) {
  if (source.starts_with("(*")) return false;  // such a setting may be a limit, which native code counts otherwise
  if (PCRE2_MINOR < 43 && has_empty_alternative(source)) return false;
  const auto flags = pattern_info<uint32_t>(itemised, PCRE2_INFO_ALLOPTIONS);
  if ((flags & PCRE2_FIRSTLINE) != 0 || (flags & (PCRE2_UCP | PCRE2_UTF)) == PCRE2_UCP) return false;
  if (pattern_info<uint32_t>(itemised, PCRE2_INFO_NEWLINE) != PCRE2_NEWLINE_LF) return false;

  const auto stop_unless_accepted = [](pcre2_callout_enumerate_block* item, void* state) {
    Judge& judge = *static_cast<Judge*>(state);
    return judge.accepts(judge.source.substr(item->pattern_position, item->next_item_length)) ? 0 : 1;
  };
  Judge judge{.source = source, .reads_utf8 = (flags & PCRE2_UTF) != 0};
  if (pcre2_callout_enumerate(itemised, stop_unless_accepted, &judge) != 0) return false;
  return (flags & PCRE2_ANCHORED) != 0 || judge.prefix.is_safe();
}

}  // namespace clause::regex
