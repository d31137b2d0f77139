// vm/erlang_ports/open_request.cpp: the names and options of open_port/2.
//
// Threads: no shared state.
#include "vm/erlang_ports/open_request.h"

#include <algorithm>

#include <climits>

#include "vm/code/real_paths.h"
#include "vm/data/iolists.h"
#include "vm/data/lists.h"
#include "vm/erlang_ports/port_terms.h"

namespace clause {
namespace {

using ports::ChildOptions;
using ports::Framing;
using Target = OpenRequest::Target;

constexpr size_t kDefaultLineLength = 512;

// A binary's bytes as they are, or a string as UTF-8. The operating system would cut either short at a NUL.
std::optional<std::string> argument_text(Term term) {
  std::string text;
  if (is_binary(term)) {
    text = Binary(term).text();
  } else if (!term.is_list() || !append_chardata(text, term)) {
    return std::nullopt;
  }
  if (text.find('\0') != std::string::npos) return std::nullopt;
  return text;
}

std::optional<std::string> name_text(Term term) {
  if (!term.is_atom()) return argument_text(term);
  if (atom_text(term).find('\0') != std::string_view::npos) return std::nullopt;
  return std::string(atom_text(term));
}

bool is_int_from(int64_t minimum, Term term) {
  return term.is_small() && term.as_small() >= minimum && term.as_small() <= INT_MAX;
}

std::optional<ports::BusyLimits> parse_busy_limits(Term value) {
  if (value.same_word("disabled"_atom)) return ports::BusyLimits::disabled();
  if (!value.is_tuple_of(2)) return std::nullopt;
  const Tuple limits(value);
  for (const Term limit : limits.elements()) {
    if (!limit.is_small() || limit.as_small() < 1) return std::nullopt;
  }
  return ports::BusyLimits{static_cast<size_t>(limits[0].as_small()), static_cast<size_t>(limits[1].as_small())};
}

// A child cannot see the packed tree. Its first argument is only its name.
void use_real_paths(ChildOptions& child) {
  if (child.command) child.command = with_real_paths(std::move(*child.command));
  child.file = real_path_of(child.file).value_or(child.file);
  for (size_t i = 1; i < child.arguments.size(); ++i)
    child.arguments[i] = with_real_paths(std::move(child.arguments[i]));
  for (ports::EnvironmentEdit& edit : child.environment) {
    if (edit.value) edit.value = with_real_paths(std::move(*edit.value));
  }
}

class RequestParser {
public:
  bool parse_name(Term name) {
    if (name.is_tuple_of(3) && Tuple(name)[0].same_word("fd"_atom)) return parse_descriptors(Tuple(name));
    const bool by_shell = is_tagged_pair(name, "spawn"_atom);
    if (!by_shell && !is_tagged_pair(name, "spawn_executable"_atom)) return false;
    request_.name = name_text(Tuple(name)[1]).value_or("");
    request_.target = by_shell ? Target::shell_command : Target::executable;
    ChildOptions& child = request_.child;
    child.file = request_.name;
    child.arguments = {child.file};
    if (by_shell) child.command = request_.name;
    return !request_.name.empty();
  }

  bool parse_option(Term option) {
    if (option.is_atom()) return parse_flag(atom_text(option));
    if (!option.is_tuple_of(2) || !Tuple(option)[0].is_atom()) return false;
    const std::string_view key = atom_text(Tuple(option)[0]);
    return parse_stream_setting(key, Tuple(option)[1]) || parse_child_setting(key, Tuple(option)[1]);
  }

  std::optional<OpenRequest> finish() {
    if (line_length_ != 0 && header_width_ != 0) return std::nullopt;
    const bool merges_errors = request_.child.standard_error == ChildOptions::Stderr::merged;
    if (merges_errors && !request_.child.uses_stdio) return std::nullopt;
    if (line_length_ != 0) request_.stream.framing = {Framing::Kind::line, line_length_};
    if (header_width_ != 0) request_.stream.framing = {Framing::Kind::packet, header_width_};
    request_.stream.reads = in_ || !out_;
    request_.stream.writes = out_ || !in_;
    use_real_paths(request_.child);
    return std::move(request_);
  }

private:
  bool has_child() const { return request_.target != Target::descriptors; }

  bool parse_descriptors(Tuple name) {
    if (!is_int_from(0, name[1]) || !is_int_from(0, name[2])) return false;
    request_.input_descriptor = static_cast<int>(name[1].as_small());
    request_.output_descriptor = static_cast<int>(name[2].as_small());
    request_.name = std::to_string(request_.input_descriptor) + '/' + std::to_string(request_.output_descriptor);
    return true;
  }

  bool parse_flag(std::string_view flag) {
    if (flag == "binary") {
      request_.binary = true;
    } else if (flag == "eof") {
      request_.stays_open_at_end = true;
    } else if (flag == "in") {
      in_ = true;
    } else if (flag == "out") {
      out_ = true;
    } else if (flag == "line") {
      line_length_ = kDefaultLineLength;
    } else if (flag == "stream") {
      header_width_ = 0;
    } else if (flag == "use_stdio" || flag == "nouse_stdio") {
      request_.child.uses_stdio = flag == "use_stdio";
    } else if (flag == "stderr_to_stdout") {
      return route_stderr(ChildOptions::Stderr::merged);
    } else if (flag == "separate_stderr" && has_child()) {
      return route_stderr(ChildOptions::Stderr::separate);
    } else if (flag == "exit_status" && has_child()) {
      request_.stream.reports_exit_status = true;
    } else {
      return flag == "hide" || flag == "overlapped_io";
    }
    return true;
  }

  bool route_stderr(ChildOptions::Stderr route) {
    const ChildOptions::Stderr earlier = std::exchange(request_.child.standard_error, route);
    return earlier == ChildOptions::Stderr::inherited || earlier == route;
  }

  bool parse_stream_setting(std::string_view key, Term value) {
    if (key == "packet" && is_int_from(1, value)) {
      header_width_ = static_cast<size_t>(value.as_small());
      return header_width_ == 1 || header_width_ == 2 || header_width_ == 4;
    }
    if (key == "line" && value.is_small() && value.as_small() >= 1) {
      line_length_ = static_cast<size_t>(value.as_small());
      return true;
    }
    if (key == "active") return set_active_mode(request_.stream.active, value);
    if (key == "busy_limits_port") {
      const std::optional<ports::BusyLimits> limits = parse_busy_limits(value);
      if (limits) request_.stream.busy_limits = *limits;
      return limits.has_value();
    }
    if (key == "parallelism") return value.is_boolean();
    return key == "busy_limits_msgq" && parse_busy_limits(value).has_value();
  }

  bool parse_child_setting(std::string_view key, Term value) {
    ChildOptions& child = request_.child;
    if (key == "env") return parse_environment(value);
    if (key == "cd") return (child.directory = name_text(value)).has_value();
    if (key == "kill_on_close" && has_child() && is_int_from(0, value)) {
      child.kill_grace = std::chrono::milliseconds(value.as_small());
      return true;
    }
    if (request_.target != Target::executable) return false;
    if (key == "args") return parse_arguments(value);
    std::optional<std::string> first = key == "arg0" ? name_text(value) : std::nullopt;
    if (first) child.arguments.front() = std::move(*first);
    return first.has_value();
  }

  bool parse_arguments(Term list) {
    if (!ListElements::accepts(list)) return false;
    request_.child.arguments.resize(1);
    for (const Term element : ListElements(list)) {
      std::optional<std::string> text = name_text(element);
      if (!text) return false;
      request_.child.arguments.push_back(std::move(*text));
    }
    return true;
  }

  bool parse_environment(Term list) {
    if (!ListElements::accepts(list)) return false;
    for (const Term element : ListElements(list)) {
      if (!element.is_tuple_of(2)) return false;
      const Tuple pair(element);
      std::optional<std::string> name = argument_text(pair[0]);
      std::optional<std::string> value = pair[1].is_false() ? "" : argument_text(pair[1]);
      if (!name || !is_variable_name(*name) || !value) return false;
      if (value->empty()) value.reset();
      request_.child.environment.push_back({std::move(*name), std::move(value)});
    }
    return true;
  }

  OpenRequest request_;
  size_t header_width_ = 0;
  size_t line_length_ = 0;
  bool in_ = false;
  bool out_ = false;
};

}  // namespace

std::optional<OpenRequest> parse_open_request(Term name, Term options) {
  RequestParser parser;
  if (!parser.parse_name(name) || !ListElements::accepts(options)) return std::nullopt;
  for (const Term option : ListElements(options)) {
    if (!parser.parse_option(option)) return std::nullopt;
  }
  return parser.finish();
}

bool is_variable_name(std::string_view text) {
  return !text.empty() && std::ranges::none_of(text, [](char byte) { return byte == '=' || byte == '\0'; });
}

}  // namespace clause
