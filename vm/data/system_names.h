// vm/data/system_names.h: the bytes that stand for the names of files, for arguments and for environment variables.
//
// Threads: any; the encoding is chosen before the first process.
#pragma once

#include "vm/data/deep_strings.h"
#include "vm/data/lists.h"

namespace clause {

// They are UTF-8 unless erl's flag +fnl or +fna says otherwise.
inline constinit bool names_are_latin1 = false;

// Empty unless the term is a deep string whose characters the encoding has.
inline std::optional<std::string> name_to_bytes(Term name, AtomsInString atoms) {
  std::optional<std::string> text = deep_string_to_utf8(name, atoms);
  if (text && names_are_latin1) text = utf8_to_latin1(*text);
  return text;
}

inline Term name_from_bytes(Heap& heap, std::string_view bytes) {
  return names_are_latin1 ? string_from_bytes(heap, bytes) : string_from_utf8(heap, bytes);
}

}  // namespace clause
