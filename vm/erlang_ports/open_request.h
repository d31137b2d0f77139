// vm/erlang_ports/open_request.h: the arguments of open_port/2, checked and turned into what the driver takes.
//
// Threads: any.
#pragma once

#include <optional>
#include <string>

#include "ports/stream_driver.h"
#include "vm/term/term.h"

namespace clause {

struct OpenRequest {
  enum class Target : uint8_t { descriptors, shell_command, executable };

  Target target = Target::descriptors;
  std::string name;  // As port_info gives it.
  int input_descriptor = -1;
  int output_descriptor = -1;
  ports::ChildOptions child;
  ports::StreamOptions stream;
  bool binary = false;
  bool stays_open_at_end = false;
};

// Gives nothing for a bad name or option.
std::optional<OpenRequest> parse_open_request(Term name, Term options);

// Whether the text can be the name of an environment variable.
bool is_variable_name(std::string_view text);

}  // namespace clause
