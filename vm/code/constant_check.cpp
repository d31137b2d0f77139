// vm/code/constant_check.cpp: decodes each constant once, and throws it away.
#include "vm/code/constant_check.h"

#include "vm/data/external_format.h"
#include "vm/term/atoms.h"
#include "vm/term/utf8.h"

namespace clause {

void check_constants(const bytecode::ModuleImage& image) {
  for (const std::string_view text : image.atoms) {
    if (valid_utf8_prefix(bytecode::as_bytes(text).data(), text.size()) != text.size()) {
      throw bytecode::FormatError("the module is damaged: an atom is not UTF-8");
    }
    // A module may take the spare atoms, which the decoder may not.
    if (intern(text).is_none()) throw bytecode::FormatError("the table of atoms is full");
  }
  Heap scratch;
  for (const bytecode::Bytes literal : image.literals) {
    if (decode_external(scratch, literal).is_none()) {
      throw bytecode::FormatError("the module is damaged: a literal is malformed");
    }
  }
}

std::vector<uint8_t> lower_and_check(bytecode::Bytes beam, bytecode::Coverage* coverage) {
  std::vector<uint8_t> image = bytecode::lower_beam(beam, coverage);
  image.shrink_to_fit();  // it stays for as long as its module does
  check_constants(bytecode::ModuleImage(image));
  return image;
}

}  // namespace clause
