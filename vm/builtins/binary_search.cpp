// vm/builtins/binary_search.cpp: binary:match, matches, split and compile_pattern.
//
// A search looks at one window of the subject in each time slice. It needs no state but its position, since each
// window reaches far enough past its end to hold any match that starts inside it.
// Threads: the one that is running the process. Any number may use one compiled pattern.
#include <memory>
#include <optional>
#include <string>

#include "vm/builtins/byte_range.h"
#include "vm/builtins/byte_search.h"
#include "vm/context/yielding.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/data/work_stack.h"
#include "vm/memory/references.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr size_t kBytesPerReduction = 64;

// A binary's bytes, which stay where they are until the next collection.
[[gnu::always_inline]] inline std::string_view aligned_text(Heap& heap, Term& binary) {
  if (BitView::of(binary).start % 8 != 0) binary = make_bitstring(heap, BitView::of(binary));
  const BitView bits = BitView::of(binary);
  return {reinterpret_cast<const char*>(bits.data) + bits.start / 8, bits.size / 8};
}

// One needle or several, in memory that something else owns.
struct Pattern {
  std::string_view needle;
  const NeedleSet* several = nullptr;

  size_t longest() const { return several != nullptr ? several->longest_needle() : needle.size(); }
  ByteMatch find(std::string_view text) const {
    return several != nullptr ? several->find(text) : find_bytes(text, needle);
  }
};

class CompiledPattern final : public Resource {
public:
  CompiledPattern(std::string_view needle, std::unique_ptr<NeedleSet> several)
      : needle_(needle), several_(std::move(several)) {
    weight =
        sizeof(*this) + needle_.size() + (several_ ? sizeof(NeedleSet) + several_->table_size() * sizeof(uint32_t) : 0);
  }

  Pattern pattern() const { return {needle_, several_.get()}; }

private:
  std::string needle_;
  std::unique_ptr<NeedleSet> several_;
};

// A builtin's pattern: a binary, a list of them, or the result of compile_pattern/1.
class PatternArgument {
public:
  // Gives the term, or fails.
  [[gnu::always_inline]] Result read(Context& context, Term term, size_t subject_size = SIZE_MAX) {
    if (term.is_tuple_of(2)) return read_compiled(term);
    if (term.is_cons() && !term.tail().is_nil()) return read_list(context, term, subject_size);
    if (term.is_cons()) term = term.head();
    if (!is_needle(term)) return badarg();
    pattern_.needle = aligned_text(context.heap, term);
    return term;
  }

  const Pattern& pattern() const { return pattern_; }

  // To be called once at most.
  Term compiled(Heap& heap) {
    if (!compiled_.is_none()) return compiled_;
    return heap.tuple(tag(), make_resource(heap, new CompiledPattern(pattern_.needle, std::move(several_))));
  }

private:
  static bool is_needle(Term term) { return is_binary(term) && BitView::of(term).size != 0; }
  Term tag() const { return pattern_.several != nullptr ? "ac"_atom : "bm"_atom; }

  Result read_compiled(Term term) {
    const auto* resource = resource_of<CompiledPattern>(Tuple(term)[1]);
    if (resource == nullptr) return badarg();
    pattern_ = resource->pattern();
    compiled_ = term;
    return Tuple(term)[0].same_word(tag()) ? term : badarg();
  }

  [[gnu::noinline]] Result read_list(Context& context, Term list, size_t subject_size) {
    if (!list_length(list)) return badarg();
    WorkStack<std::string_view> needles;
    for (Term needle : ListElements(list)) {
      if (!is_needle(needle)) return badarg();
      needles.push(aligned_text(context.heap, needle));
    }
    several_ = std::make_unique<NeedleSet>(needles.items(), subject_size);
    pattern_.several = several_.get();
    context.charge(several_->table_size() / kBytesPerReduction);
    return several_->too_large() ? system_limit() : list;
  }

  Pattern pattern_;
  std::unique_ptr<NeedleSet> several_;
  Term compiled_ = Term::none();
};

// What a search is for.
enum Mode : uint8_t { kFirstMatch = 0, kGlobal = 1, kSplit = 2, kTrim = 4, kTrimAll = 8 };

class Search {
public:
  Search(Context& context, Term subject, PatternArgument& pattern, size_t mode)
      : context_(context),
        subject_(subject),
        text_(aligned_text(context.heap, subject_)),
        pattern_(pattern),
        mode_(mode),
        scope_{0, text_.size()} {}

  bool apply_options(Term options) {
    for (; options.is_cons(); options = options.tail()) {
      if (!apply_option(options.head())) return false;
    }
    return options.is_nil();
  }

  Result run() {
    const Pattern& pattern = pattern_.pattern();
    const size_t window = std::max<size_t>(kTimeSlice * kBytesPerReduction, pattern.longest());
    const size_t origin = scope_.start;
    const size_t window_end = std::min(scope_.end, origin + window);
    const size_t reach = std::min(scope_.end, window_end + pattern.longest() - 1);
    size_t found = 0;
    for (; scope_.start < window_end && found < kTimeSlice; ++found) {
      const ByteMatch match = pattern.find({text_.data() + scope_.start, reach - scope_.start});
      const size_t start = scope_.start + match.start;
      if (match.size == 0 || start >= window_end) {
        scope_.start = window_end;
        break;
      }
      record(start, match.size);
      scope_.start = start + match.size;
      if ((mode_ & kGlobal) == 0) {
        scope_.end = scope_.start;
        break;
      }
    }
    context_.charge(found + (scope_.start - origin) / kBytesPerReduction);
    return scope_.size() == 0 ? finish() : yield();
  }

private:
  bool apply_option(Term option) {
    if (is_tagged_pair(option, "scope"_atom)) {
      const std::optional<ByteRange> scope = ByteRange::within(text_.size(), Tuple(option)[1]);
      scope_ = scope.value_or(scope_);
      return scope.has_value();
    }
    size_t flag = 0;
    if (option.same_word("global"_atom)) flag = kGlobal;
    if (option.same_word("trim"_atom)) flag = kTrim;
    if (option.same_word("trim_all"_atom)) flag = kTrimAll;
    mode_ |= flag;
    return flag != 0 && (mode_ & kSplit) != 0;
  }

  [[gnu::always_inline]] void record(size_t start, size_t size) {
    Heap& heap = context_.heap;
    if ((mode_ & kSplit) == 0) {
      reversed_ = heap.cons(heap.tuple(natural(start), natural(size)), reversed_);
      return;
    }
    if (start > piece_start_ || (mode_ & kTrimAll) == 0) {
      reversed_ = heap.cons(sub_binary(heap, subject_, piece_start_, start - piece_start_), reversed_);
    }
    piece_start_ = start + size;
  }

  Result finish() {
    if (mode_ == kFirstMatch) return reversed_.is_nil() ? "nomatch"_atom : reversed_.head();
    if ((mode_ & kSplit) != 0) record(text_.size(), 0);
    if ((mode_ & kTrim) != 0) {
      while (reversed_.is_cons() && BitView::of(reversed_.head()).size == 0) reversed_ = reversed_.tail();
    }
    if (has_yielded_) return context_.tail_call("lists"_atom, "reverse"_atom, {reversed_, Term::nil()});
    // No collection has seen these cells, so they can be turned round where they are.
    Term list = Term::nil();
    while (reversed_.is_cons()) {
      const Term cell = std::exchange(reversed_, reversed_.tail());
      cell.cell()[1] = std::exchange(list, cell);
    }
    return list;
  }

  [[gnu::noinline]] Result yield() {
    return continue_with<resume, "binary", "search_continue">(
        context_, {subject_, pattern_.compiled(context_.heap), natural(mode_), natural(scope_.start),
                   natural(scope_.end), natural(piece_start_), reversed_});
  }

  static Result resume(Context& context, Term subject, Term compiled, Natural mode, Natural start, Natural end,
                       Natural piece_start, Term reversed) {
    PatternArgument pattern;
    static_cast<void>(pattern.read(context, compiled));
    Search search(context, subject, pattern, mode.value);
    search.scope_ = {start.value, end.value};
    search.piece_start_ = piece_start.value;
    search.reversed_ = reversed;
    search.has_yielded_ = true;
    return search.run();
  }

  Context& context_;
  Term subject_;
  std::string_view text_;
  PatternArgument& pattern_;
  size_t mode_;
  ByteRange scope_;  // what is left to search
  size_t piece_start_ = 0;
  Term reversed_ = Term::nil();  // the matches or pieces so far
  bool has_yielded_ = false;
};

template <size_t InitialMode>
Result search_with_options(Context& context, Term subject, Term pattern_term, Term options) {
  if (!is_binary(subject)) return badarg();
  PatternArgument pattern;
  if (const Result outcome = pattern.read(context, pattern_term, BitView::of(subject).size / 8); !outcome.ok())
    return outcome;
  Search search(context, subject, pattern, InitialMode);
  return search.apply_options(options) ? search.run() : badarg();
}

template <size_t InitialMode>
Result search(Context& context, Term subject, Term pattern) {
  return search_with_options<InitialMode>(context, subject, pattern, Term::nil());
}

Result compile_pattern(Context& context, Term term) {
  if (term.is_tuple()) return badarg();
  PatternArgument pattern;
  const Result outcome = pattern.read(context, term);
  return outcome.ok() ? pattern.compiled(context.heap) : outcome;
}

constexpr Builtin kBuiltins[] = {
    builtin<compile_pattern>("binary", "compile_pattern"),        builtin<search<kFirstMatch>>("binary", "match"),
    builtin<search_with_options<kFirstMatch>>("binary", "match"), builtin<search<kGlobal>>("binary", "matches"),
    builtin<search_with_options<kGlobal>>("binary", "matches"),   builtin<search<kSplit>>("binary", "split"),
    builtin<search_with_options<kSplit>>("binary", "split"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
