// vm/erlang_ports/port_terms.h: terms that ports of every kind take and give.
//
// Threads: any, each with its own heap.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ports/flow_control.h"
#include "vm/data/bitstrings.h"
#include "vm/term/atoms.h"
#include "vm/term/shorthands.h"

namespace clause {

inline constexpr size_t kSystemCallReductions = 40;

// The bytes of iodata. A binary's are not copied, and so are valid until the next collection.
class CommandBytes {
public:
  explicit CommandBytes(Term iodata);
  bool valid() const { return valid_; }
  std::string_view view() const { return binary_ ? binary_->text() : flattened_; }
  size_t reductions() const { return kSystemCallReductions + view().size() / ports::TaskBudget::kBytesPerReduction; }

private:
  std::optional<Binary> binary_;
  std::string flattened_;
  bool valid_ = true;
};

// A binary or a list of bytes.
Term make_port_data(Heap& heap, std::string_view bytes, bool binary);

// Applies the value of an `active` option. Gives false, changing nothing, if it is not valid.
bool set_active_mode(ports::ActiveMode& mode, Term value);
Term active_mode_term(const ports::ActiveMode& mode);

// The port that a registered name stands for; any other term is returned as it is.
Term resolve_port_name(Term port_or_name);

}  // namespace clause
