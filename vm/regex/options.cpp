// vm/regex/options.cpp: reading the option lists of re.
#include "vm/regex/options.h"

#include "vm/term/atoms.h"
#include "vm/term/objects.h"

namespace clause::regex {
namespace {

template <class Value>
struct Named {
  std::string_view name;
  Value value;
};

template <class Value, size_t Size>
const Value* look_up(const Named<Value> (&rows)[Size], Term atom) {
  if (!atom.is_atom()) return nullptr;
  const std::string_view text = atom_text(atom);
  for (const Named<Value>& row : rows) {
    if (row.name == text) return &row.value;
  }
  return nullptr;
}

constexpr Named<uint32_t> kCompileFlags[] = {
    {"unicode", PCRE2_UTF},
    {"caseless", PCRE2_CASELESS},
    {"dollar_endonly", PCRE2_DOLLAR_ENDONLY},
    {"dotall", PCRE2_DOTALL},
    {"extended", PCRE2_EXTENDED},
    {"firstline", PCRE2_FIRSTLINE},
    {"multiline", PCRE2_MULTILINE},
    {"no_auto_capture", PCRE2_NO_AUTO_CAPTURE},
    {"dupnames", PCRE2_DUPNAMES},
    {"ungreedy", PCRE2_UNGREEDY},
    {"no_start_optimize", PCRE2_NO_START_OPTIMIZE},
    {"ucp", PCRE2_UCP},
    {"never_utf", PCRE2_NEVER_UTF},
};

constexpr Named<uint32_t> kMatchFlags[] = {
    {"notbol", PCRE2_NOTBOL},
    {"noteol", PCRE2_NOTEOL},
    {"notempty", PCRE2_NOTEMPTY},
    {"notempty_atstart", PCRE2_NOTEMPTY_ATSTART},
};

constexpr Named<uint16_t> kNewlines[] = {
    {"cr", PCRE2_NEWLINE_CR},           {"lf", PCRE2_NEWLINE_LF},   {"crlf", PCRE2_NEWLINE_CRLF},
    {"anycrlf", PCRE2_NEWLINE_ANYCRLF}, {"any", PCRE2_NEWLINE_ANY}, {"nul", PCRE2_NEWLINE_NUL},
};

constexpr Named<uint16_t> kBackslashR[] = {{"bsr_anycrlf", PCRE2_BSR_ANYCRLF}, {"bsr_unicode", PCRE2_BSR_UNICODE}};

constexpr Named<Groups> kGroups[] = {
    {"all", Groups::all},
    {"all_but_first", Groups::all_but_first},
    {"all_names", Groups::all_names},
    {"none", Groups::none},
    {"first", Groups::first},
};

constexpr Named<CaptureType> kTypes[] = {
    {"index", CaptureType::index}, {"list", CaptureType::list}, {"binary", CaptureType::binary}};

bool add_atom(Options& options, Term option) {
  if (option.same_word("global"_atom)) {
    options.global = options.shapes_run = true;
  } else if (option.same_word("report_errors"_atom)) {
    options.report_errors = options.shapes_run = true;
  } else if (option.same_word("export"_atom)) {
    options.exported = true;
  } else if (option.same_word("anchored"_atom)) {
    options.compile.flags |= PCRE2_ANCHORED;
  } else if (const uint32_t* compile_flag = look_up(kCompileFlags, option)) {
    options.compile.flags |= *compile_flag;
    options.shapes_pattern = true;
  } else if (const uint32_t* match_flag = look_up(kMatchFlags, option)) {
    options.match_flags |= *match_flag;
    options.shapes_run = true;
  } else if (const uint16_t* backslash_r = look_up(kBackslashR, option)) {
    options.compile.backslash_r = *backslash_r;
  } else {
    return false;
  }
  return true;
}

bool add_capture(Options& options, Term groups, Term type_name) {
  const CaptureType* type = look_up(kTypes, type_name);
  const Groups* named = look_up(kGroups, groups);
  if (type == nullptr || (named == nullptr && !groups.is_list())) return false;
  options.type = *type;
  options.groups = named != nullptr ? *named : Groups::listed;
  options.group_list = groups;
  options.shapes_run = true;
  return true;
}

bool add_pair(Options& options, Term key, Term value) {
  if (key.same_word("capture"_atom)) return add_capture(options, value, "index"_atom);
  if (key.same_word("newline"_atom)) {
    const uint16_t* newline = look_up(kNewlines, value);
    if (newline != nullptr) options.compile.newline = *newline;
    return newline != nullptr;
  }
  if (!value.is_small() || value.as_small() < 0) return false;
  options.shapes_run = true;
  const auto limit = static_cast<uint32_t>(std::min<int64_t>(value.as_small(), UINT32_MAX));
  if (key.same_word("offset"_atom)) {
    options.offset = static_cast<size_t>(value.as_small());
  } else if (key.same_word("match_limit"_atom)) {
    options.limits.steps = limit;
  } else if (key.same_word("match_limit_recursion"_atom)) {
    options.limits.depth = limit;
  } else {
    return false;
  }
  return true;
}

bool add(Options& options, Term option) {
  if (!option.is_tuple()) return add_atom(options, option);
  const Tuple tuple(option);
  if (tuple.arity() == 2) return add_pair(options, tuple[0], tuple[1]);
  return tuple.arity() == 3 && tuple[0].same_word("capture"_atom) && add_capture(options, tuple[1], tuple[2]);
}

}  // namespace

std::optional<Options> parse_options(Term list) {
  Options options;
  for (; list.is_cons(); list = list.tail()) {
    if (!add(options, list.head())) return std::nullopt;
  }
  if (!list.is_nil()) return std::nullopt;
  return options;
}

}  // namespace clause::regex
