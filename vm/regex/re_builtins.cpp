// vm/regex/re_builtins.cpp: the builtins of module re. OTP's own code builds replace and split on them.
//
// A compiled pattern is {re_pattern, Groups, Unicode, CrlfIsNewline, Key}, as OTP's code expects; pattern.h explains
// Key. Threads: any scheduler.
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/iolists.h"
#include "vm/data/lists.h"
#include "vm/regex/search.h"
#include "vm/term/shorthands.h"

namespace clause::regex {
namespace {

constexpr size_t kPatternArity = 5, kKeyField = 4;

// An exported pattern is {re_exported_pattern, Header, Source, Options, Code}. The header is this text, the CRC-32 of
// the code, the version of the code's format, and whether the pattern has the option `unicode`.
constexpr std::string_view kExportMagic = "re-PCRE2";
constexpr size_t kExportHeaderSize = 14;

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

// It has no code, in a format of version 0. OTP knows no such format, and so compiles the source when it imports this.
Term exported_term(Heap& heap, const Pattern& pattern, Term option_list) {
  std::string header(kExportMagic);
  header.resize(kExportHeaderSize);
  header.back() = pattern.has_unicode_option() ? 1 : 0;
  return heap.tuple("re_exported_pattern"_atom, make_binary(heap, header), make_binary(heap, pattern.source()),
                    option_list, make_binary(heap, std::string_view()));
}

Result compile_with(Context& context, Term source, Term option_list) {
  const std::optional<Options> options = parse_options(option_list);
  if (!options || options->shapes_run) return context.bad_option();
  Heap& heap = context.heap;
  CompileError error;
  const Pattern* pattern = compile_source(source, *options, error);
  if (pattern == nullptr) return error.message.empty() ? badarg() : heap.tuple("error"_atom, error_term(heap, error));
  context.charge(pattern->key().size());
  const Term compiled = options->exported ? exported_term(heap, *pattern, option_list) : pattern_term(heap, *pattern);
  return heap.tuple("ok"_atom, compiled);
}

Result compile(Context& context, Term source) { return compile_with(context, source, Term::nil()); }

// Files that Clause 0.1 compiled hold patterns with an empty header.
bool is_export_header(Term header) {
  return is_binary(header) && (Binary(header).size() == 0 || Binary(header).text().starts_with(kExportMagic));
}

Result import_pattern(Context& context, Term exported) {
  if (!is_tagged_tuple(exported, "re_exported_pattern"_atom, kPatternArity) || !is_export_header(Tuple(exported)[1])) {
    return badarg();
  }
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
  if (!options || options->exported) return context.bad_option();
  Heap& heap = context.heap;
  CompileError error;
  Pattern* pattern = expression.is_tuple() ? find_compiled(expression) : compile_source(expression, *options, error);
  if (pattern == nullptr) {
    if (!options->report_errors || error.message.empty()) return badarg();
    return heap.tuple("error"_atom, heap.tuple("compile"_atom, error_term(heap, error)));
  }
  if (expression.is_tuple() && !suits(*pattern, *options)) return badarg();
  const Term bytes = subject_binary(heap, subject, pattern->has_unicode_option());
  return bytes.is_none() ? badarg() : search(context, {bytes, expression, option_list}, *pattern, *options);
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
