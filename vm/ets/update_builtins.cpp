// vm/ets/update_builtins.cpp: ets:update_counter and ets:update_element, which change part of one object atomically.
//
// Threads: the scheduler that is running the caller.
#include <optional>

#include "vm/context/builtin.h"
#include "vm/data/arithmetic.h"
#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/data/work_stack.h"
#include "vm/ets/access.h"
#include "vm/support/short_copies.h"

namespace clause::ets {
namespace {

// Whether a value can take the place of one in a row, with nothing else moved.
bool fits_over(Term value, Term old) {
  if (value.is_immediate() || old.is_immediate()) return value.is_immediate() && old.is_immediate();
  const auto holds_only_bytes = [](Term term) { return term.is_between(Kind::heap_bits, Kind::floating); };
  return holds_only_bytes(value) && holds_only_bytes(old) && value.words()->header_size() == old.words()->header_size();
}

void write_over(Term value, Term& place) {
  if (value.is_immediate()) {
    place = value;
  } else {
    copy_words(place.words(), value.words(), 1 + value.words()->header_size());
  }
}

// Changes to an object, which reach the table together or not at all. As long as they fit, they are made in the row
// itself, so that their cost does not depend on its size.
class Edit {
public:
  // The key's shard is locked for as long as this lives. `fallback` stands in if the key is absent.
  [[gnu::always_inline]] Edit(Context& context, const Table& table, const KeyAccess& access, Term fallback)
      : context_(context), settings_(table.settings), shard_(access.shard()), key_(access.key()), row_(access.find()) {
    if (row_) {
      object_ = row_->term();
    } else if (!fallback.is_none()) {
      object_ = context.heap.tuple_of(Tuple(fallback).elements());
      elements()[settings_.key_index] = key_.term;
    }
  }
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;

  ~Edit() {
    while (!committed_ && !overwritten_.empty()) {
      const auto [place, value] = overwritten_.pop();
      write_over(value, *place);
    }
  }

  bool has_object() const { return !object_.is_none(); }

  // Why the position may not be changed, or [].
  Term objection_to(int64_t position) const {
    if (position < 1 || static_cast<size_t>(position) > elements().size()) return "position"_atom;
    return static_cast<size_t>(position - 1) == settings_.key_index ? "keypos"_atom : Term::nil();
  }

  Term get(int64_t position) const { return elements()[position - 1]; }

  // The last change need not be remembered, since nothing can fail after it.
  void set(int64_t position, Term value, bool is_last = false) {
    if (is_row()) {
      Term& place = elements()[position - 1];
      if (fits_over(value, place)) {
        if (!is_last) overwritten_.push({&place, place.is_immediate() ? place : copy_term(context_.heap, place)});
        return write_over(value, place);
      }
      object_ = context_.heap.tuple_of(elements());
    }
    elements()[position - 1] = value;
  }

  void commit() {
    if (!is_row()) {
      OwnedRing row(Row::create(object_));
      context_.charge(row->words() / 16);
      shard_.insert(settings_.type, key_, std::move(row));
    }
    committed_ = true;
  }

private:
  struct Overwritten {
    Term* place;
    Term value;
  };

  std::span<Term> elements() const { return Tuple(object_).elements(); }
  bool is_row() const { return row_ && object_.same_word(row_->term()); }

  Context& context_;
  const Settings& settings_;
  Shard& shard_;
  const Key key_;
  Row* const row_;
  WorkStack<Overwritten, 8> overwritten_;
  bool committed_ = false;
  Term object_ = Term::none();  // the row's own tuple, or a draft in the heap whose elements may point into the row
};

struct Increment {
  Term position;
  Term amount;
  Term threshold = Term::none();
  Term restart = Term::none();
};

std::optional<Increment> parse_increment(Term term) {
  if (!term.is_tuple_of(2) && !term.is_tuple_of(4)) return std::nullopt;
  const Tuple parts(term);
  if (!parts[0].is_small() || !parts[1].is_integer()) return std::nullopt;
  if (parts.arity() == 2) return Increment{parts[0], parts[1]};
  if (!parts[2].is_integer() || !parts[3].is_integer()) return std::nullopt;
  return Increment{parts[0], parts[1], parts[2], parts[3]};
}

Result increment(Context& context, Edit& edit, const std::optional<Increment>& step) {
  if (!step) return badarg();
  const int64_t position = step->position.as_small();
  if (const Term objection = edit.objection_to(position); !objection.is_nil()) return refuse(context, objection);
  if (!edit.get(position).is_integer()) return badarg();
  const Result sum = add(context, edit.get(position), step->amount);
  if (!sum.ok()) return sum;
  Term value = sum.value();
  if (!step->threshold.is_none()) {
    const int order = compare(value, step->threshold);
    if (compare(step->amount, Term::small(0)) < 0 ? order < 0 : order > 0) value = step->restart;
  }
  // A sum with zero may be the row's own big integer.
  if (!value.is_immediate()) value = copy_term(context.heap, value);
  edit.set(position, value);
  return value;
}

// In these two the fallback is none() if there is none.
Result update_counter_or(Context& context, Term identifier, Term key, Term steps, Term fallback) {
  Table* const table = find_table(identifier);
  if (table == nullptr) return refuse(context, cause_of_absence(identifier));
  const KeyAccess access(context, *table, key, Mode::write);
  if (!access) return refuse(context, access.cause());
  if (!fallback.is_none() && !table->accepts(fallback)) return refuse(context, "default"_atom);
  if (!table->has_unique_keys()) return refuse(context, "table_type"_atom);
  Edit edit(context, *table, access, fallback);
  if (!edit.has_object()) return refuse(context, "badkey"_atom);
  if (!steps.is_list()) {
    const Term after_key = Term::small(static_cast<int64_t>(table->settings.key_index) + 2);
    const Result value =
        increment(context, edit, steps.is_integer() ? Increment{after_key, steps} : parse_increment(steps));
    if (value.ok()) edit.commit();
    return value;
  }
  ListBuilder values(context.heap);
  for (; steps.is_cons(); steps = steps.tail()) {
    const Result value = increment(context, edit, parse_increment(steps.head()));
    if (!value.ok()) return value;
    values.push(value.value());
    context.charge(1);
  }
  if (!steps.is_nil()) return badarg();
  edit.commit();
  return values.finish();
}

Result update_element_or(Context& context, Term identifier, Term key, Term changes, Term fallback) {
  Table* const table = find_table(identifier);
  if (table == nullptr) return refuse(context, cause_of_absence(identifier));
  const KeyAccess access(context, *table, key, Mode::write);
  if (!access) return refuse(context, access.cause());
  if (!fallback.is_none() && !table->accepts(fallback)) return refuse(context, "default"_atom);
  if (!table->has_unique_keys()) return badarg();
  Edit edit(context, *table, access, fallback);
  if (!edit.has_object()) return Term::boolean(false);
  if (changes.is_tuple()) changes = context.heap.cons(changes, Term::nil());
  for (; changes.is_cons(); changes = changes.tail()) {
    if (!changes.head().is_tuple_of(2) || !Tuple(changes.head())[0].is_small()) return badarg();
    const Tuple change(changes.head());
    const Term objection = edit.objection_to(change[0].as_small());
    if (!objection.is_nil()) return refuse(context, objection);
    edit.set(change[0].as_small(), change[1], changes.tail().is_nil());
    context.charge(1);
  }
  if (!changes.is_nil()) return badarg();
  edit.commit();
  return Term::boolean(true);
}

Result update_counter(Context& context, Term table, Term key, Term steps) {
  return update_counter_or(context, table, key, steps, Term::none());
}

Result update_element(Context& context, Term table, Term key, Term changes) {
  return update_element_or(context, table, key, changes, Term::none());
}

constexpr Builtin kBuiltins[] = {
    builtin<update_counter>("ets", "update_counter", Effects::local),
    builtin<update_counter_or>("ets", "update_counter", Effects::local),
    builtin<update_element>("ets", "update_element", Effects::local),
    builtin<update_element_or>("ets", "update_element", Effects::local),
};
const BuiltinTable builtins(kBuiltins);

}  // namespace
}  // namespace clause::ets
