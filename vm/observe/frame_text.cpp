// vm/observe/frame_text.cpp: turns a stack trace into text.
//
// Threads: see the header.
#include "vm/observe/frame_text.h"

#include "vm/data/lists.h"
#include "vm/data/print.h"
#include "vm/execution/stacktrace.h"
#include "vm/process/process.h"

namespace clause {
namespace {

std::string function_text(Term module, Term name, Term arity) {
  return std::string(atom_text(module)) + ':' + std::string(atom_text(name)) + '/' + format_term(arity);
}

// The location is [{file, File}, {line, Line}] or [].
std::string place_text(Term location) {
  if (!location.is_cons()) return {};
  const std::string file = string_to_utf8(Tuple(location.head())[1]).value_or("");
  return file.substr(file.rfind('/') + 1) + ':' + format_term(Tuple(location.tail().head())[1]);
}

}  // namespace

std::vector<FrameText> describe_frames(Process& process, size_t depth) {
  Heap scratch;
  std::vector<FrameText> frames;
  for (const Term entry : ListElements(current_stacktrace(process, scratch, depth))) {
    const Tuple parts(entry);
    frames.push_back({function_text(parts[0], parts[1], parts[2]), place_text(parts[3])});
  }
  return frames;
}

std::string describe_initial_call(const Process& process) {
  return function_text(Term::atom(process.initial_module), Term::atom(process.initial_function),
                       Term::small(process.initial_arity));
}

}  // namespace clause
