// bytecode/function_encoding.h: a function's instructions as bytes. docs/format.md describes them. Any thread.
//
// Both directions throw FormatError. Neither checks an index: that is the verifier's job.
#pragma once

#include "bytecode/byte_stream.h"
#include "bytecode/function_body.h"

namespace clause::bytecode {

inline constexpr int64_t kIntegerLimit = int64_t{1} << 59;  // an integer operand lies in [-limit, limit)

void encode_operand(ByteWriter& out, Role role, Operand operand);
Operand decode_operand(ByteReader& in, Role role);

std::vector<uint8_t> encode_body(const FunctionBody& body);
FunctionBody decode_body(Bytes code);

}  // namespace clause::bytecode
