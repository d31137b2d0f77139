// tests/fuzz/targets.h: each function feeds any bytes to one parser, and aborts if a promise of the parser is broken.
// It says whether the input was accepted.
//
// Threads: one at a time.
#pragma once

#include "bytecode/bytes.h"

namespace clause::fuzz {

bool beam(bytecode::Bytes input);
// An archive, whose checksums are made right first; or else one module's image.
bool cbc(bytecode::Bytes input);
bool external_term(bytecode::Bytes input);
// The first two bytes choose the framing.
bool packets(bytecode::Bytes input);
// The packets of a connection to another node, each behind its length in two bytes.
bool node_signals(bytecode::Bytes input);
// The bytes are the choices of a grammar, which makes a specification and the objects to run it on.
bool match_spec(bytecode::Bytes input);

}  // namespace clause::fuzz
