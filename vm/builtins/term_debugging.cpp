// vm/builtins/term_debugging.cpp: the builtins that show how a term is stored, and its text. Sizes are in this VM's
// words, which for floats, funs, binaries and large maps are not OTP's.
#include <unordered_set>

#include "vm/context/yielding.h"
#include "vm/data/lists.h"
#include "vm/data/print.h"
#include "vm/data/work_stack.h"
#include "vm/memory/parcel.h"

namespace clause {
namespace {

Result flat_size(Context& context, Term term) {
  const size_t words = copied_size(term, Literals::copy);
  charge_steps(context, words);
  return Term::small(static_cast<int64_t>(words));
}

// Counts each shared part once.
Result shared_size(Context& context, Term term) {
  std::unordered_set<uint64_t> seen;
  TermStack pending;
  pending.push(term);
  size_t words = 0;
  while (!pending.empty()) {
    const Term part = pending.pop();
    if (part.is_immediate() || !seen.insert(part.bits()).second) continue;
    if (part.is_cons()) {
      words += 2;
      pending.push(part.tail());
      pending.push(part.head());
    } else if (part.kind() >= Kind::external_pid) {
      words += copied_size(part, Literals::copy);
    } else {
      words += 1 + part.words()->header_size();
      for (size_t index = part.words()->header_size(); index > 0; --index) pending.push(part.words()[index]);
    }
  }
  context.charge(seen.size());
  return Term::small(static_cast<int64_t>(words));
}

Result is_same_word(Context& /*context*/, Term left, Term right) { return Term::boolean(left.same_word(right)); }

Result term_to_string(Context& context, Term term) {
  const std::string text = format_term(term);
  charge_steps(context, text.size());
  return string_from_utf8(context.heap, text);
}

constexpr Builtin kBuiltins[] = {
    builtin<flat_size>("erts_debug", "flat_size"),
    builtin<shared_size>("erts_debug", "size"),
    builtin<shared_size>("erts_debug", "size_shared"),
    builtin<is_same_word>("erts_debug", "same"),
    builtin<term_to_string>("erts_internal", "term_to_string"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
