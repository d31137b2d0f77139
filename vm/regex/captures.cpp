// vm/regex/captures.cpp: the values of a match's groups.
#include "vm/regex/captures.h"

#include "vm/data/iolists.h"
#include "vm/data/lists.h"
#include "vm/term/atoms.h"
#include "vm/term/shorthands.h"
#include "vm/term/utf8.h"

namespace clause::regex {
namespace {

constexpr uint32_t kNoGroup = UINT32_MAX;

bool is_group_name_or_number(Term term) {
  if (term.is_small()) return term.as_small() >= 0 && term.as_small() <= INT32_MAX;
  return term.is_atom() || (!term.is_nil() && iodata_size(term).has_value());
}

bool is_set(uint32_t group, const Match& match) {
  return group < match.group_count() && match.offsets[size_t{2} * group] != PCRE2_UNSET;
}

// \C can cut a character in two, which is reported as unicode:characters_to_list/1 would.
Term characters(Heap& heap, std::string_view text) {
  const size_t valid = valid_utf8_prefix(text);
  const Term list = string_from_utf8(heap, text.substr(0, valid));
  if (valid == text.size()) return list;
  const bool cut_short = utf8_sequence_size(text[valid]) > text.size() - valid;
  return heap.tuple(cut_short ? "incomplete"_atom : "error"_atom, list, make_binary(heap, text.substr(valid)));
}

}  // namespace

bool Captures::is_valid() const {
  if (options_.groups != Groups::listed) return true;
  Term rest = options_.group_list;
  while (rest.is_cons() && is_group_name_or_number(rest.head())) rest = rest.tail();
  return rest.is_nil();
}

bool Captures::wants_any() const {
  if (options_.groups == Groups::all_names) return !pattern_.names().empty();
  if (options_.groups == Groups::listed) return !options_.group_list.is_nil();
  return options_.groups != Groups::none;
}

Term Captures::build(Heap& heap, const Match& match) const {
  ListBuilder list(heap);
  if (options_.groups == Groups::listed) {
    for (const Term wanted : ListElements(options_.group_list)) {
      list.push(capture(heap, group_for(wanted, match), match));
    }
  } else if (options_.groups == Groups::all_names) {
    std::string_view previous;
    for (const NamedGroup& group : pattern_.names()) {
      if (group.name != previous) list.push(capture(heap, group_named(group.name, match), match));
      previous = group.name;
    }
  } else {
    const uint32_t end = options_.groups == Groups::first ? 1 : match.group_count();
    for (uint32_t group = options_.groups == Groups::all_but_first ? 1 : 0; group < end; ++group) {
      list.push(capture(heap, group, match));
    }
  }
  return list.finish();
}

// Of several groups with the name, the first that took part in the match.
uint32_t Captures::group_named(std::string_view name, const Match& match) const {
  for (const NamedGroup& group : pattern_.names()) {
    if (group.name == name && is_set(group.number, match)) return group.number;
  }
  return kNoGroup;
}

uint32_t Captures::group_for(Term name_or_number, const Match& match) const {
  if (name_or_number.is_small()) return static_cast<uint32_t>(name_or_number.as_small());
  if (name_or_number.is_atom()) return group_named(atom_text(name_or_number), match);
  std::string name;
  return append_iodata(name, name_or_number) ? group_named(name, match) : kNoGroup;
}

Term Captures::capture(Heap& heap, uint32_t group, const Match& match) const {
  const bool set = is_set(group, match);
  const size_t start = set ? match.offsets[size_t{2} * group] : 0;
  const size_t size = set ? std::max(match.offsets[size_t{2} * group + 1], start) - start : 0;
  if (options_.type == CaptureType::index) {
    return heap.tuple(Term::small(set ? static_cast<int64_t>(start) : -1), natural(size));
  }
  if (options_.type == CaptureType::binary) return sub_binary(heap, subject_.term(), start, size);
  const std::string_view text = subject_.text().substr(start, size);
  return pattern_.has_unicode_option() ? characters(heap, text) : string_from_bytes(heap, text);
}

}  // namespace clause::regex
