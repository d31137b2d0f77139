// vm/regex/re_builtins.cpp: the builtins of module re. OTP's own code builds replace and split on them.
//
// A compiled pattern is {re_pattern, Groups, Unicode, CrlfIsNewline, Key}, as OTP's code expects; pattern.h explains
// Key. Threads: any scheduler.
#include "vm/data/iolists.h"
#include "vm/data/lists.h"
#include "vm/exec/yielding.h"
#include "vm/regex/captures.h"
#include "vm/term/shorthands.h"
#include "vm/term/utf8.h"

namespace clause::regex {
namespace {

constexpr size_t kBytesPerReduction = 32;
constexpr size_t kReductionsPerMatch = 10;
constexpr size_t kPatternArity = 5, kKeyField = 4;

Result bad_options(Context& context) { return context.error_with_cause("badarg"_atom, "badopt"_atom); }

// Gives false if the term is not text. A binary is taken as it is: PCRE2 checks its encoding.
bool append_text(std::string& out, Term text, bool unicode) {
  return unicode && !is_binary(text) ? append_chardata(out, text) : append_iodata(out, text);
}

// Gives null with an empty message if the source is not text.
Pattern* compile_source(Term source, const Options& options, CompileError& error) {
  std::string key = key_prefix(options.compile);
  return append_text(key, source, options.unicode()) ? Pattern::find(key, error) : nullptr;
}

Pattern* find_compiled(Term compiled) {
  if (!is_tagged_tuple(compiled, "re_pattern"_atom, kPatternArity) || !is_binary(Tuple(compiled)[kKeyField])) {
    return nullptr;
  }
  CompileError ignored;
  return Pattern::find(Binary(Tuple(compiled)[kKeyField]).text(), ignored);
}

Term pattern_term(Heap& heap, const Pattern& pattern) {
  return heap.tuple("re_pattern"_atom, Term::small(pattern.group_count()),
                    Term::small(pattern.has_unicode_option() ? 1 : 0), Term::small(pattern.crlf_is_newline() ? 1 : 0),
                    make_binary(heap, pattern.key()));
}

Term error_term(Heap& heap, const CompileError& error) {
  return heap.tuple(string_from_bytes(heap, error.message), natural(error.offset));
}

Result compile_with(Context& context, Term source, Term option_list) {
  const std::optional<Options> options = parse_options(option_list);
  if (!options || options->shapes_run) return bad_options(context);
  Heap& heap = context.heap;
  CompileError error;
  const Pattern* pattern = compile_source(source, *options, error);
  if (pattern == nullptr) return error.message.empty() ? badarg() : heap.tuple("error"_atom, error_term(heap, error));
  context.charge(pattern->key().size());
  if (!options->exported) return heap.tuple("ok"_atom, pattern_term(heap, *pattern));

  // With no compiled code in it, whoever imports this compiles the source, as after an upgrade of PCRE2.
  const Term empty = make_binary(heap, std::string_view());
  const Term text = make_binary(heap, pattern->key().substr(sizeof(CompileOptions)));
  return heap.tuple("ok"_atom, heap.tuple("re_exported_pattern"_atom, empty, text, option_list, empty));
}

Result compile(Context& context, Term source) { return compile_with(context, source, Term::nil()); }

Result import_pattern(Context& context, Term exported) {
  if (!is_tagged_tuple(exported, "re_exported_pattern"_atom, kPatternArity)) return badarg();
  const std::optional<Options> options = parse_options(Tuple(exported)[3]);
  CompileError error;
  const Pattern* pattern = options ? compile_source(Tuple(exported)[2], *options, error) : nullptr;
  return pattern != nullptr ? pattern_term(context.heap, *pattern) : badarg();
}

Result inspect(Context& context, Term compiled, Atom item) {
  const Pattern* pattern = find_compiled(compiled);
  if (pattern == nullptr || !item.same_word("namelist"_atom)) return badarg();
  ListBuilder names(context.heap);
  std::string_view previous;
  for (const NamedGroup& group : pattern->names()) {
    if (group.name != previous) names.push(make_binary(context.heap, group.name));
    previous = group.name;
  }
  return context.heap.tuple("namelist"_atom, names.finish());
}

Result version(Context& context) { return make_binary(context.heap, library_version()); }

// One call of re:run, or one time slice of a global one.
class Search {
public:
  Search(Context& context, Pattern& pattern, const Options& options, Term subject)
      : context_(context),
        pattern_(pattern),
        options_(options),
        subject_(subject),
        captures_(pattern, options, subject_) {}

  Result start(Term option_list) {
    if (!captures_.is_valid()) return badarg();
    if (options_.offset > subject_.size()) return options_.global ? "nomatch"_atom : badarg();
    offset_ = options_.offset;
    const int count = match(0);
    if (count < 0) return failure(count);
    if (!captures_.wants_any()) return "match"_atom;
    if (!options_.global) return matched(captures_.build(context_.heap, static_cast<uint32_t>(count)));
    record(count);
    return find_the_rest(option_list);
  }

private:
  static Result resume(Context& context, Term subject, Term compiled, Term option_list, Natural offset,
                       Boolean after_empty_match, Term found) {
    const Options options = *parse_options(option_list);
    Pattern* pattern = find_compiled(compiled);
    if (pattern == nullptr) return system_limit();  // it has compiled before, so only for want of memory
    Search search(context, *pattern, options, subject);
    search.offset_ = offset.value;
    search.after_empty_match_ = after_empty_match.value;
    search.found_ = found;
    return search.find_the_rest(option_list);
  }
  int match(uint32_t flags) {
    if ((options_.compile.flags & PCRE2_ANCHORED) != 0) flags |= PCRE2_ANCHORED;
    const int count = pattern_.match(subject_.text(), offset_, flags | options_.match_flags, options_.limits);
    const size_t end = count > 0 ? pattern_.offsets()[1] : (flags & PCRE2_ANCHORED) != 0 ? offset_ : subject_.size();
    context_.charge(kReductionsPerMatch + (end - offset_) / kBytesPerReduction);
    return count;
  }

  void record(int count) {
    found_ = context_.heap.cons(captures_.build(context_.heap, static_cast<uint32_t>(count)), found_);
    // With notempty_atstart, the next search cannot find the same empty match again, and so needs no special care.
    const bool moves_on = (options_.match_flags & PCRE2_NOTEMPTY_ATSTART) != 0 && pattern_.offsets()[1] > offset_;
    offset_ = pattern_.offsets()[1];
    after_empty_match_ = pattern_.offsets()[0] >= offset_ && !moves_on;
  }

  // After an empty match, a longer one may start at the same place; failing that, the search moves on a character.
  Result find_the_rest(Term option_list) {
    while (context_.reductions > 0) {
      const uint32_t retry = after_empty_match_ ? PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED : 0;
      const int count = match(retry | (is_inside_character() ? 0 : PCRE2_NO_UTF_CHECK));
      if (count > 0) {
        record(count);
      } else if (count != PCRE2_ERROR_NOMATCH && (options_.report_errors || !is_limit(count))) {
        return failure(count);
      } else if (after_empty_match_ && offset_ < subject_.size()) {
        skip_character();
      } else {
        return matched(reversed_matches());
      }
    }
    return continue_with<resume, "re", "run_continue">(
        context_, {subject_.term(), pattern_term(context_.heap, pattern_), option_list, natural(offset_),
                   Term::boolean(after_empty_match_), found_});
  }

  bool is_inside_character() const {
    return pattern_.reads_utf8() && offset_ < subject_.size() && utf8_sequence_size(subject_.data()[offset_]) == 0;
  }

  void skip_character() {
    const bool at_crlf = pattern_.crlf_is_newline() && subject_.text().substr(offset_).starts_with("\r\n");
    offset_ += at_crlf ? 2 : 1;
    while (is_inside_character()) ++offset_;
    after_empty_match_ = false;
  }

  Term reversed_matches() {
    Term list = Term::nil();
    for (const Term captured : ListElements(found_)) list = context_.heap.cons(captured, list);
    return list;
  }

  Term matched(Term captured) { return context_.heap.tuple("match"_atom, captured); }

  static bool is_limit(int code) {
    return code == PCRE2_ERROR_MATCHLIMIT || code == PCRE2_ERROR_DEPTHLIMIT || code == PCRE2_ERROR_HEAPLIMIT ||
           code == PCRE2_ERROR_RECURSELOOP;
  }

  Result failure(int code) {
    if (code == PCRE2_ERROR_NOMEMORY) return system_limit();
    if (code != PCRE2_ERROR_NOMATCH && !is_limit(code)) return badarg();
    if (code == PCRE2_ERROR_NOMATCH || !options_.report_errors) return "nomatch"_atom;
    return context_.heap.tuple("error"_atom,
                               code == PCRE2_ERROR_MATCHLIMIT ? "match_limit"_atom : "match_limit_recursion"_atom);
  }

  Context& context_;
  Pattern& pattern_;
  const Options& options_;
  const Binary subject_;
  const Captures captures_;
  size_t offset_ = 0;
  bool after_empty_match_ = false;
  Term found_ = Term::nil();  // the latest first
};

// Gives none() if the subject is not text.
Term subject_binary(Heap& heap, Term subject, bool unicode) {
  if (!unicode || is_binary(subject)) return iodata_to_binary(heap, subject);
  std::string text;
  return append_chardata(text, subject) ? make_binary(heap, text) : Term::none();
}

// Whether a compiled pattern can be run with these options: they may repeat its newline convention, but not change it.
bool suits(const Pattern& pattern, const Options& options) {
  const std::string wanted = key_prefix(options.compile);
  const auto agrees = [&](size_t offset) { return pattern.key()[offset] == wanted[offset]; };
  const CompileOptions defaults;
  return !options.shapes_pattern &&
         (options.compile.newline == defaults.newline || agrees(offsetof(CompileOptions, newline))) &&
         (options.compile.backslash_r == defaults.backslash_r || agrees(offsetof(CompileOptions, backslash_r)));
}

Result run_with(Context& context, Term subject, Term expression, Term option_list) {
  const std::optional<Options> options = parse_options(option_list);
  if (!options || options->exported) return bad_options(context);
  Heap& heap = context.heap;
  CompileError error;
  Pattern* pattern = expression.is_tuple() ? find_compiled(expression) : compile_source(expression, *options, error);
  if (pattern == nullptr) {
    if (!options->report_errors || error.message.empty()) return badarg();
    return heap.tuple("error"_atom, heap.tuple("compile"_atom, error_term(heap, error)));
  }
  if (expression.is_tuple() && !suits(*pattern, *options)) return badarg();
  const Term bytes = subject_binary(heap, subject, pattern->has_unicode_option());
  return bytes.is_none() ? badarg() : Search(context, *pattern, *options, bytes).start(option_list);
}

Result run(Context& context, Term subject, Term expression) {
  return run_with(context, subject, expression, Term::nil());
}

constexpr Builtin kBuiltins[] = {
    builtin<compile>("re", "compile"), builtin<compile_with>("re", "compile"), builtin<import_pattern>("re", "import"),
    builtin<inspect>("re", "inspect"), builtin<version>("re", "version"),      builtin<run>("re", "run"),
    builtin<run_with>("re", "run"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::regex
