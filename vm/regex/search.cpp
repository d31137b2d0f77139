// vm/regex/search.cpp: the matches of a search, and the continuations that carry it across time slices.
//
// Threads: see the header.
#include "vm/regex/search.h"

#include "vm/context/yielding.h"
#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/process/messages.h"
#include "vm/regex/captures.h"
#include "vm/regex/long_match.h"
#include "vm/scheduler/seeded.h"
#include "vm/term/shorthands.h"
#include "vm/term/utf8.h"

namespace clause::regex {
namespace {

constexpr size_t kBytesPerReduction = 32;
constexpr size_t kReductionsPerMatch = 10;

bool is_limit(int code) {
  return code == PCRE2_ERROR_MATCHLIMIT || code == PCRE2_ERROR_DEPTHLIMIT || code == PCRE2_ERROR_HEAPLIMIT ||
         code == PCRE2_ERROR_RECURSELOOP;
}

// What the next match of a global search is for. An empty match is followed up where it lies.
enum class Aim : uint8_t {
  any,
  repeat,  // the last match was empty, and further on than the search began: search again from there
  longer,  // it was empty, where the search began: try for one that consumes text at the same place
};

class Search {
public:
  Search(Context& context, const RunArguments& arguments, Pattern& pattern, const Options& options)
      : context_(context),
        arguments_(arguments),
        pattern_(pattern),
        options_(options),
        subject_(arguments.subject),
        captures_(pattern, options, subject_),
        offset_(options.offset) {}

  Result start() {
    if (!captures_.is_valid()) return badarg();
    if (offset_ > subject_.size()) return options_.global ? "nomatch"_atom : badarg();
    return go_on();
  }

private:
  // Makes matches until there is a result, or a reason to leave the scheduler.
  Result go_on() {
    // Whether a match is abandoned depends on the real time, which a seeded run must not.
    const StopTest at_first_chance = run_is_seeded ? nullptr : +[] { return true; };
    do {
      pattern_.warm_up(subject_.size() - offset_);
      const Match match = pattern_.match(subject_.text(), next_request(), at_first_chance);
      if (match.error == Match::kAbandoned) return hand_over();
      if (const std::optional<Result> result = take(match)) return *result;
    } while (context_.reductions > 0);
    return continue_with<resume<&Search::go_on>, "re", "run_continue">(context_, {saved_state()});
  }

  Result hand_over() {
    start_long_match(context_, pattern_, subject_.term(), next_request());
    return await_reply_then_continue(context_, continuation<resume<&Search::take_back>, "re", "run_continue">(),
                                     saved_state());
  }

  Result take_back() {
    std::vector<size_t> offsets;
    std::optional<Match> match = finish_long_match(context_, offsets);
    if (!match) match = pattern_.match(subject_.text(), next_request(), nullptr);
    const std::optional<Result> result = take(*match);
    return result ? *result : go_on();
  }

  enum StateField : uint8_t { kSubject, kExpression, kOptions, kKey, kOffset, kAim, kFound };

  Term saved_state() const {
    return context_.heap.tuple(arguments_.subject, arguments_.expression, arguments_.options,
                               make_binary(context_.heap, pattern_.key()), natural(offset_),
                               Term::small(static_cast<int>(aim_)), found_);
  }

  template <Result (Search::*Next)()>
  static Result resume(Context& context, Tuple state) {
    const RunArguments arguments{state[kSubject], state[kExpression], state[kOptions]};
    const Options options = *parse_options(arguments.options);
    CompileError ignored;
    Pattern* pattern = Pattern::find(Binary(state[kKey]).text(), ignored);
    if (pattern == nullptr) return system_limit();  // it has compiled before, so only for want of memory
    Search search(context, arguments, *pattern, options);
    search.offset_ = Natural(state[kOffset]).value;
    search.aim_ = static_cast<Aim>(state[kAim].as_small());
    search.found_ = state[kFound];
    const Result result = (search.*Next)();
    if (!result.value().same_word(badarg().value())) return result;
    return badarg_in<"re", "run">(context, arguments.subject, arguments.expression, arguments.options);
  }

  bool is_first_match() const { return found_.is_nil(); }
  bool is_anchored() const { return aim_ == Aim::longer || (options_.compile.flags & PCRE2_ANCHORED) != 0; }

  // The first match checks the subject's encoding.
  MatchRequest next_request() const {
    uint32_t flags = options_.match_flags;
    if (is_anchored()) flags |= PCRE2_ANCHORED;
    if (aim_ == Aim::longer) flags |= PCRE2_NOTEMPTY_ATSTART;
    if (!is_first_match() && !is_inside_character()) flags |= PCRE2_NO_UTF_CHECK;
    return {offset_, flags, options_.limits};
  }

  // Gives the result of the search, if this match settles it.
  std::optional<Result> take(const Match& match) {
    const size_t end = match.error == 0 ? match.end() : is_anchored() ? offset_ : subject_.size();
    context_.charge(kReductionsPerMatch + (end - offset_) / kBytesPerReduction);
    // Only the clock shows how much a match has backtracked.
    if (match.saw_tick) context_.charge(kTimeSlice);
    if (match.error != 0) return take_failure(match.error);
    if (!captures_.wants_any()) return "match"_atom;
    const Term captured = captures_.build(context_.heap, match);
    if (!options_.global) return matched(captured);

    const bool is_empty_here = match.end() == offset_;
    const bool is_repeated = aim_ == Aim::repeat && is_empty_here && same(captured, found_.head());
    if (!is_repeated) found_ = context_.heap.cons(captured, found_);
    return move_past(match);
  }

  // With \K a match consumes more text than it reports. As on OTP, only what it reports counts here.
  std::optional<Result> move_past(const Match& match) {
    const bool is_empty = match.start() >= match.end();
    if (aim_ == Aim::longer) {
      if (is_empty) return skip_character();
      offset_ += match.end() - match.start();
      while (is_inside_character()) ++offset_;
      aim_ = Aim::any;
    } else if (is_empty && match.end() == offset_) {
      aim_ = Aim::longer;
    } else {
      offset_ = match.end();
      aim_ = is_empty ? Aim::repeat : Aim::any;
      if (is_empty && offset_ == subject_.size()) return matched(reversed_matches());
    }
    return std::nullopt;
  }

  std::optional<Result> take_failure(int code) {
    if (code == PCRE2_ERROR_NOMEMORY) return system_limit();
    if (code != PCRE2_ERROR_NOMATCH && !is_limit(code)) return badarg();
    if (is_limit(code) && options_.report_errors) {
      const Term limit = code == PCRE2_ERROR_MATCHLIMIT ? "match_limit"_atom : "match_limit_recursion"_atom;
      return context_.heap.tuple("error"_atom, limit);
    }
    if (is_first_match()) return "nomatch"_atom;
    if (aim_ != Aim::longer) return matched(reversed_matches());
    return skip_character();
  }

  bool is_inside_character() const {
    return pattern_.reads_utf8() && offset_ < subject_.size() && utf8_sequence_size(subject_.data()[offset_]) == 0;
  }

  std::optional<Result> skip_character() {
    if (offset_ == subject_.size()) return matched(reversed_matches());
    const bool at_crlf = pattern_.crlf_is_newline() && subject_.text().substr(offset_).starts_with("\r\n");
    offset_ += at_crlf ? 2 : 1;
    while (is_inside_character()) ++offset_;
    aim_ = Aim::any;
    return std::nullopt;
  }

  Term reversed_matches() {
    Term list = Term::nil();
    for (const Term captured : ListElements(found_)) list = context_.heap.cons(captured, list);
    return list;
  }

  Term matched(Term captured) { return context_.heap.tuple("match"_atom, captured); }

  Context& context_;
  const RunArguments& arguments_;
  Pattern& pattern_;
  const Options& options_;
  const Binary subject_;
  const Captures captures_;
  size_t offset_;
  Aim aim_ = Aim::any;
  Term found_ = Term::nil();  // the latest first
};

}  // namespace

Result search(Context& context, const RunArguments& arguments, Pattern& pattern, const Options& options) {
  return Search(context, arguments, pattern, options).start();
}

}  // namespace clause::regex
