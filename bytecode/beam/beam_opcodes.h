// bytecode/beam/beam_opcodes.h: the instructions of OTP's compiler that can be lowered: those that OTP 25 still
// loads, and all that were added up to OTP 29. The gaps are older instructions.
#pragma once

#include <cstdint>

namespace clause::bytecode {

// clang-format off
#define CLAUSE_BEAM_OPCODES(X) /* name, number, operand count */                                                      \
  X(label, 1, 1) X(func_info, 2, 3) X(int_code_end, 3, 0) X(call, 4, 2) X(call_last, 5, 3) X(call_only, 6, 2)         \
  X(call_ext, 7, 2) X(call_ext_last, 8, 3) X(bif0, 9, 2) X(bif1, 10, 4) X(bif2, 11, 5) X(allocate, 12, 2)             \
  X(allocate_heap, 13, 3) X(allocate_zero, 14, 2) X(allocate_heap_zero, 15, 3) X(test_heap, 16, 2) X(init, 17, 1)     \
  X(deallocate, 18, 1) X(return_, 19, 0) X(send, 20, 0) X(remove_message, 21, 0) X(timeout, 22, 0) X(loop_rec, 23, 2) \
  X(loop_rec_end, 24, 1) X(wait, 25, 1) X(wait_timeout, 26, 2) X(is_lt, 39, 3) X(is_ge, 40, 3) X(is_eq, 41, 3)        \
  X(is_ne, 42, 3) X(is_eq_exact, 43, 3) X(is_ne_exact, 44, 3) X(is_integer, 45, 2) X(is_float, 46, 2)                 \
  X(is_number, 47, 2) X(is_atom, 48, 2) X(is_pid, 49, 2) X(is_reference, 50, 2) X(is_port, 51, 2) X(is_nil, 52, 2)    \
  X(is_binary, 53, 2) X(is_list, 55, 2) X(is_nonempty_list, 56, 2) X(is_tuple, 57, 2) X(test_arity, 58, 3)            \
  X(select_val, 59, 3) X(select_tuple_arity, 60, 3) X(jump, 61, 1) X(catch_, 62, 2) X(catch_end, 63, 1)               \
  X(move, 64, 2) X(get_list, 65, 3) X(get_tuple_element, 66, 3) X(set_tuple_element, 67, 3) X(put_list, 69, 3)        \
  X(put_tuple, 70, 2) X(put, 71, 1) X(badmatch, 72, 1) X(if_end, 73, 0) X(case_end, 74, 1) X(call_fun, 75, 1)         \
  X(is_function, 77, 2) X(call_ext_only, 78, 2) X(bs_put_integer, 89, 5) X(bs_put_binary, 90, 5)                      \
  X(bs_put_float, 91, 5) X(bs_put_string, 92, 2) X(fclearerror, 94, 0) X(fcheckerror, 95, 1) X(fmove, 96, 2)          \
  X(fconv, 97, 2) X(fadd, 98, 4) X(fsub, 99, 4) X(fmul, 100, 4) X(fdiv, 101, 4) X(fnegate, 102, 3)                    \
  X(make_fun2, 103, 1) X(try_, 104, 2) X(try_end, 105, 1) X(try_case, 106, 1) X(try_case_end, 107, 1)                 \
  X(raise, 108, 2) X(bs_init2, 109, 6) X(bs_add, 111, 5) X(apply, 112, 1) X(apply_last, 113, 2) X(is_boolean, 114, 2) \
  X(is_function2, 115, 3) X(bs_get_integer2, 117, 7) X(bs_get_float2, 118, 7) X(bs_get_binary2, 119, 7)               \
  X(bs_skip_bits2, 120, 5) X(bs_test_tail2, 121, 3) X(gc_bif1, 124, 5) X(gc_bif2, 125, 6) X(is_bitstr, 129, 2)        \
  X(bs_test_unit, 131, 3) X(bs_match_string, 132, 4) X(bs_init_writable, 133, 0) X(bs_append, 134, 8)                 \
  X(bs_private_append, 135, 6) X(trim, 136, 2) X(bs_init_bits, 137, 6) X(bs_get_utf8, 138, 5) X(bs_skip_utf8, 139, 4) \
  X(bs_get_utf16, 140, 5) X(bs_skip_utf16, 141, 4) X(bs_get_utf32, 142, 5) X(bs_skip_utf32, 143, 4)                   \
  X(bs_utf8_size, 144, 3) X(bs_put_utf8, 145, 3) X(bs_utf16_size, 146, 3) X(bs_put_utf16, 147, 3)                     \
  X(bs_put_utf32, 148, 3) X(on_load, 149, 0) X(recv_mark, 150, 1) X(recv_set, 151, 1) X(gc_bif3, 152, 7)              \
  X(line, 153, 1) X(put_map_assoc, 154, 5) X(put_map_exact, 155, 5) X(is_map, 156, 2) X(has_map_fields, 157, 3)       \
  X(get_map_elements, 158, 3) X(is_tagged_tuple, 159, 4) X(build_stacktrace, 160, 0) X(raw_raise, 161, 0)             \
  X(get_hd, 162, 2) X(get_tl, 163, 2) X(put_tuple2, 164, 2) X(bs_get_tail, 165, 3) X(bs_start_match3, 166, 4)         \
  X(bs_get_position, 167, 3) X(bs_set_position, 168, 2) X(swap, 169, 2) X(bs_start_match4, 170, 4)                    \
  X(make_fun3, 171, 3) X(init_yregs, 172, 1) X(recv_marker_bind, 173, 2) X(recv_marker_clear, 174, 1)                 \
  X(recv_marker_reserve, 175, 1) X(recv_marker_use, 176, 1) X(bs_create_bin, 177, 6) X(call_fun2, 178, 3)             \
  X(nif_start, 179, 0) X(badrecord, 180, 1) X(update_record, 181, 5) X(bs_match, 182, 3) X(executable_line, 183, 2)   \
  X(debug_line, 184, 4) X(bif3, 185, 6) X(is_any_native_record, 186, 2) X(is_native_record, 187, 4)                   \
  X(get_record_elements, 188, 3) X(put_record, 189, 6) X(is_record_accessible, 190, 3) X(get_record_field, 191, 5)
// clang-format on

enum class BeamOpcode : uint8_t {
#define CLAUSE_BEAM_OPCODE(name, number, count) name = (number),
  CLAUSE_BEAM_OPCODES(CLAUSE_BEAM_OPCODE)
#undef CLAUSE_BEAM_OPCODE
};

}  // namespace clause::bytecode
