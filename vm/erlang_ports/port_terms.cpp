// vm/erlang_ports/port_terms.cpp: commands, data and active modes as terms.
//
// Threads: no shared state.
#include "vm/erlang_ports/port_terms.h"

#include "vm/data/iolists.h"
#include "vm/data/lists.h"
#include "vm/process/names.h"

namespace clause {

using ports::ActiveMode;

CommandBytes::CommandBytes(Term iodata) {
  if (is_binary(iodata)) {
    binary_.emplace(iodata);
  } else {
    valid_ = append_iodata(flattened_, iodata);
  }
}

Term make_port_data(Heap& heap, std::string_view bytes, bool binary) {
  return binary ? make_binary(heap, bytes) : string_from_bytes(heap, bytes);
}

bool set_active_mode(ActiveMode& mode, Term value) {
  if (value.is_boolean()) return mode.set(value.is_true() ? ActiveMode::Kind::always : ActiveMode::Kind::passive);
  if (value.same_word("once"_atom)) return mode.set(ActiveMode::Kind::once);
  if (!value.is_small()) return false;
  const int64_t count = value.as_small();
  return count >= ActiveMode::kMinimumCount && count <= ActiveMode::kMaximumCount &&
         mode.set(ActiveMode::Kind::counted, static_cast<int>(count));
}

Term active_mode_term(const ActiveMode& mode) {
  if (mode.kind() == ActiveMode::Kind::once) return "once"_atom;
  return mode.kind() == ActiveMode::Kind::counted ? Term::small(mode.count()) : Term::boolean(mode.wants_data());
}

Term resolve_port_name(Term port_or_name) { return port_or_name.is_atom() ? find_name(port_or_name) : port_or_name; }

}  // namespace clause
