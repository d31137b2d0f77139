// bytecode/lowering/bit_syntax_lowering.cpp: lowers the matching and building of bitstrings.
#include "bytecode/external_term.h"
#include "bytecode/lowering/function_lowering.h"
#include "bytecode/segment_number.h"

namespace clause::bytecode {

using Beam = BeamOpcode;

namespace {

std::optional<SegmentType> segment_type(std::string_view name) {
  constexpr std::pair<std::string_view, SegmentType> kTypes[] = {
      {"integer", SegmentType::integer},
      {"float", SegmentType::floating},
      {"binary", SegmentType::binary},
      {"append", SegmentType::append},
      {"private_append", SegmentType::private_append},
      {"string", SegmentType::string},
      {"utf8", SegmentType::utf8},
      {"utf16", SegmentType::utf16},
      {"utf32", SegmentType::utf32},
  };
  for (const auto& [known, type] : kTypes) {
    if (known == name) return type;
  }
  return {};
}

bool is_same_register(Operand left, Operand right) { return left.kind == right.kind && left.value == right.value; }

}  // namespace

// Older instructions have flags as bits, and newer ones as a list of atoms.
Operand FunctionLowering::flags(size_t position) const {
  constexpr int64_t kBeamLittle = 0x02, kBeamSigned = 0x04, kBeamNative = 0x10;
  uint32_t result = 0;
  const BeamOperand& operand = at(position);
  if (operand.tag == BeamTag::literal) {
    TermScanner scanner(module_.literal_at(operand.value));
    while (const auto token = scanner.next()) {
      if (token->kind != TermToken::Kind::atom) continue;
      if (as_text(token->bytes) == "little") result |= kLittleEndian;
      if (as_text(token->bytes) == "signed") result |= kSigned;
      if (as_text(token->bytes) == "native") result |= kNativeEndian;
    }
  } else if (operand.tag != BeamTag::nil) {
    if ((number(position) & kBeamLittle) != 0) result |= kLittleEndian;
    if ((number(position) & kBeamSigned) != 0) result |= kSigned;
    if ((number(position) & kBeamNative) != 0) result |= kNativeEndian;
  }
  return count_of(result);
}

Operand FunctionLowering::string(size_t offset_position, int64_t bit_count) {
  const auto offset = static_cast<uint64_t>(number(offset_position));
  const auto size = static_cast<uint64_t>(bit_count + 7) / 8;
  if (offset + size > strings_.size()) damaged();
  return {OperandKind::literal, 0, module_.literal(encode_bitstring(strings_.subspan(offset, size), bit_count))};
}

// Matching

bool FunctionLowering::lower_matching(Beam opcode) {
  switch (opcode) {
    case Beam::bs_start_match3: return copy(Opcode::StartMatch, {0, 1, 3});
    case Beam::bs_start_match4:
      if (atom_name(0) == "resume") return is_same_register(value(2), value(3)) || copy(Opcode::Move, {2, 3});
      return emit(Opcode::StartMatch, {atom_name(0) == "no_fail" ? Operand{} : maybe_label(0), value(2), value(3)});
    case Beam::bs_match:
      for (size_t position = 2; position < operands_.size();) position += lower_match_command(position);
      return true;
    case Beam::bs_get_integer2:
      return emit(Opcode::MatchInteger, {label(0), value(1), value(3), count(4), flags(5), value(6)});
    case Beam::bs_get_float2:
      return emit(Opcode::MatchFloat, {label(0), value(1), value(3), count(4), flags(5), value(6)});
    case Beam::bs_get_binary2: return lower_binary_match();
    case Beam::bs_skip_bits2:
      if (atom_name(2) != "all") return copy(Opcode::SkipBits, {0, 1, 2, 3});
      return number(3) <= 1 || emit(Opcode::EnsureBits, {label(0), value(1), count_of(0), count(3)});
    case Beam::bs_test_unit: return emit(Opcode::EnsureBits, {label(0), value(1), count_of(0), count(2)});
    case Beam::bs_test_tail2: return copy(Opcode::EnsureExactBits, {0, 1, 2});
    case Beam::bs_match_string: return emit(Opcode::MatchString, {label(0), value(1), string(3, number(2))});
    case Beam::bs_get_utf8: return lower_utf_match(8, value(4));
    case Beam::bs_get_utf16: return lower_utf_match(16, value(4));
    case Beam::bs_get_utf32: return lower_utf_match(32, value(4));
    case Beam::bs_skip_utf8: return lower_utf_match(8, x_register(function_.scratch_register));
    case Beam::bs_skip_utf16: return lower_utf_match(16, x_register(function_.scratch_register));
    case Beam::bs_skip_utf32: return lower_utf_match(32, x_register(function_.scratch_register));
    case Beam::bs_get_tail: return copy(Opcode::GetRest, {0, 1});
    case Beam::bs_get_position: return copy(Opcode::GetPosition, {0, 1});
    case Beam::bs_set_position: return copy(Opcode::SetPosition, {0, 1});
    default: return false;
  }
}

// Returns the number of operands that the command takes up. When a command fails, those before it have moved the
// position, which is what the compiler expects.
size_t FunctionLowering::lower_match_command(size_t at) {
  const std::string_view command = atom_name(at);
  const Operand context = value(1);
  if (command == "ensure_at_least") {
    emit(Opcode::EnsureBits, {label(0), context, count(at + 1), count(at + 2)});
    return 3;
  }
  if (command == "ensure_exactly") {
    emit(Opcode::EnsureExactBits, {label(0), context, count(at + 1)});
    return 2;
  }
  if (command == "integer") {
    emit(Opcode::MatchInteger, {{}, context, integer(number(at + 3)), count(at + 4), flags(at + 2), value(at + 5)});
    return 6;
  }
  if (command == "binary") {
    emit(Opcode::MatchBits, {{}, context, integer(number(at + 3)), count(at + 4), value(at + 5)});
    return 6;
  }
  if (command == "skip") {
    emit(Opcode::SkipBits, {{}, context, integer(number(at + 1)), count_of(1)});
    return 2;
  }
  if (command == "get_tail") {
    emit(Opcode::GetRest, {context, value(at + 3)});
    return 4;
  }
  if (command == "=:=") return lower_comparisons(at);
  throw FormatError("the match command '" + std::string(command) + "' needs a newer Clause");
}

// The compiler cuts a long string into several comparisons, yet counts on a mismatch to leave the position before the
// whole string. So a run of comparisons becomes one instruction.
size_t FunctionLowering::lower_comparisons(size_t first) {
  constexpr int64_t kMostValueBits = 32, kWordBits = 64;
  std::vector<uint8_t> bytes;
  uint64_t joined = 0;
  int64_t bit_count = 0;
  size_t at = first;
  for (; at < operands_.size() && atom_name(at) == "=:="; at += 4) {
    if (number(at + 2) >= kWordBits) damaged();
    for (int64_t shift = number(at + 2) - 1; shift >= 0; --shift, ++bit_count) {
      const uint64_t bit = number(at + 3) >> shift & 1;
      joined = joined << 1 | bit;
      if (bit_count % 8 == 0) bytes.push_back(0);
      bytes.back() |= static_cast<uint8_t>(bit << (7 - bit_count % 8));
    }
  }
  if (bit_count <= kMostValueBits) {
    emit(Opcode::MatchValue, {label(0), value(1), count_of(bit_count), count_of(joined)});
  } else {
    const Operand literal{OperandKind::literal, 0, module_.literal(encode_bitstring(bytes, bit_count))};
    emit(Opcode::MatchString, {label(0), value(1), literal});
  }
  return at - first;
}

bool FunctionLowering::lower_binary_match() {
  if (atom_name(3) != "all") return copy(Opcode::MatchBits, {0, 1, 3, 4, 6});
  if (number(4) > 1) emit(Opcode::EnsureBits, {label(0), value(1), count_of(0), count(4)});
  copy(Opcode::GetRest, {1, 6});
  return is_same_register(value(1), value(6)) || copy(Opcode::SkipRest, {1});
}

bool FunctionLowering::lower_utf_match(int width, Operand target) {
  return emit(Opcode::MatchUtf, {label(0), value(1), count_of(width), flags(3), target});
}

// Building

bool FunctionLowering::lower_construction(Beam opcode) {
  const auto extend = [&](SegmentType type, size_t unit, size_t source, size_t target) {
    return lower_old_segments(
        {maybe_label(0), value(target), count_of(type), count(unit), count_of(0), value(source), atom("all")});
  };
  switch (opcode) {
    case Beam::bs_create_bin: return lower_segments();
    case Beam::bs_init_writable: return emit(Opcode::MakeWritable);
    case Beam::bs_init2:
    case Beam::bs_init_bits: return lower_old_segments({maybe_label(0), value(5)});
    case Beam::bs_append: return extend(SegmentType::append, 4, 5, 7);
    case Beam::bs_private_append: return extend(SegmentType::private_append, 2, 3, 5);
    // These only work out a size for the four above. BuildBits does that itself, and fails in the same cases.
    case Beam::bs_add: return emit(Opcode::Move, {integer(0), value(4)});
    case Beam::bs_utf8_size:
    case Beam::bs_utf16_size: return emit(Opcode::Move, {integer(0), value(2)});
    default: return false;
  }
}

// Each of OTP's segments is: type, number in the source, unit, flags, value, size.
bool FunctionLowering::lower_segments() {
  Operands operands{maybe_label(0), value(4)};
  for (size_t at = 5; at < operands_.size(); at += 6) {
    const auto type = segment_type(atom_name(at));
    if (!type) damaged();
    const Operand source = type == SegmentType::string ? string(at + 4, number(at + 5) * 8) : value(at + 4);
    if (number(at + 1) > kLargestSegmentNumber) damaged();
    const Operand numbered_flags = count_of(flags(at + 3).value | number(at + 1) << kSegmentNumberShift);
    operands.insert(operands.end(), {count_of(*type), count(at + 2), numbered_flags, source, value(at + 5)});
  }
  return emit(Opcode::BuildBits, operands);
}

// Up to OTP 24, an instruction made room, and one instruction for each segment followed it.
bool FunctionLowering::lower_old_segments(Operands operands) {
  const uint32_t location = code_.instructions[next_ - 1].location;
  while (next_ < function_.end && !code_.has_label[next_]) {
    if (!add_old_segment(advance(), operands)) {
      --next_;
      break;
    }
  }
  flow_.set_location(location);
  return emit(Opcode::BuildBits, operands);
}

bool FunctionLowering::add_old_segment(Beam opcode, Operands& operands) {
  const auto add = [&](SegmentType type, Operand unit, Operand flag_bits, Operand source, Operand size) {
    operands.insert(operands.end(), {count_of(type), unit, flag_bits, source, size});
    return true;
  };
  const auto add_sized = [&](SegmentType type) { return add(type, count(2), flags(3), value(4), value(1)); };
  const auto add_utf = [&](SegmentType type) { return add(type, count_of(0), flags(1), value(2), atom("undefined")); };
  switch (opcode) {
    case Beam::bs_put_integer: return add_sized(SegmentType::integer);
    case Beam::bs_put_float: return add_sized(SegmentType::floating);
    case Beam::bs_put_binary: return add_sized(SegmentType::binary);
    case Beam::bs_put_utf8: return add_utf(SegmentType::utf8);
    case Beam::bs_put_utf16: return add_utf(SegmentType::utf16);
    case Beam::bs_put_utf32: return add_utf(SegmentType::utf32);
    case Beam::bs_put_string:
      return add(SegmentType::string, count_of(8), count_of(0), string(1, number(0) * 8), integer(number(0)));
    default: return false;
  }
}

}  // namespace clause::bytecode
