// vm/data/external_decoder.cpp: from the external term format to terms. The input is never trusted.
#include "vm/data/external_decoder.h"

#include <zlib.h>

#include <charconv>
#include <cmath>

#include "bytecode/bytes.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_format.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/data/record_layout.h"
#include "vm/memory/memory_limit.h"
#include "vm/term/atom_limit.h"
#include "vm/term/callable.h"
#include "vm/term/shorthands.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

using bytecode::as_text;
using Tag = ExternalTag;

bool is_atom_text(std::span<const uint8_t> bytes) {
  const std::string_view text = as_text(bytes);
  return is_valid_utf8(text) && (text.size() <= kMaxAtomCharacters || utf8_length(text) <= kMaxAtomCharacters);
}

Term make_fun(Heap& heap, const Callable& target, std::span<const Term> environment) {
  const Term fun = Term::object(heap.object(Kind::fun, 1 + environment.size(), static_cast<uint8_t>(target.arity)));
  fun.as<Fun>().target = &target;
  std::copy(environment.begin(), environment.end(), fun.as<Fun>().environment().begin());
  return fun;
}

}  // namespace

ExternalDecoder::ExternalDecoder(Heap& heap, std::span<const uint8_t> bytes, bool safe, Term saved)
    : heap_(heap),
      start_(bytes.data()),
      next_(start_),
      end_(start_ + bytes.size()),
      safe_(safe),
      enclosing_(saved.is_nil() ? saved : Tuple(saved)[0]),
      parts_(saved.is_nil() ? saved : Tuple(saved)[1]) {
  if (saved.is_nil()) return;
  next_ += Tuple(saved)[2].as_small();
  pop_open();
}

Term ExternalDecoder::save() {
  push_open();
  return heap_.tuple(enclosing_.save(heap_), parts_.save(heap_), natural(used()));
}

Term ExternalDecoder::refuse() {
  malformed_ = true;
  next_ = end_;
  return Term::none();
}

inline bool ExternalDecoder::has(size_t bytes) {
  if (static_cast<size_t>(end_ - next_) >= bytes) return true;
  refuse();
  return false;
}

// Past the end of the input, these two refuse it and give zero, or no bytes.
[[gnu::always_inline]] inline uint32_t ExternalDecoder::read_number(size_t bytes) {
  if (!has(bytes)) return 0;
  uint32_t number = 0;
#pragma GCC unroll 4
  for (size_t index = 0; index < bytes; ++index) number = number << 8 | next_[index];
  next_ += bytes;
  return number;
}

inline std::span<const uint8_t> ExternalDecoder::read_bytes(size_t count) {
  if (!has(count)) return {next_, 0};
  next_ += count;
  return {next_ - count, count};
}

[[gnu::always_inline]] inline Term ExternalDecoder::read_term() {
  switch (const Tag tag = read_tag()) {
    case Tag::small_integer: return Term::small(read_number(1));
    case Tag::integer: return Term::small(static_cast<int32_t>(read_number(4)));
    case Tag::small_big: return read_big(1);
    case Tag::large_big: return read_big(4);
    case Tag::new_float:
    case Tag::float_text: return read_float(tag);
    case Tag::cached_atom:
    case Tag::atom:
    case Tag::small_atom:
    case Tag::atom_utf8:
    case Tag::small_atom_utf8: return read_atom(tag);
    case Tag::nil: return Term::nil();
    case Tag::string: return string_from_bytes(heap_, as_text(read_bytes(read_number(2))));
    case Tag::list: return open(tag, size_t{read_number(4)} + 1);
    case Tag::small_tuple:
    case Tag::large_tuple: {
      const size_t arity = tag == Tag::small_tuple ? read_number(1) : read_number(4);
      if (arity > kMaxTupleArity) return refuse();
      return arity == 0 ? heap_.tuple() : open(Tag::small_tuple, arity);
    }
    case Tag::map: {
      const size_t size = read_number(4);
      return size == 0 ? empty_map(heap_) : open(tag, 2 * size);
    }
    case Tag::binary: return read_binary();
    case Tag::bit_binary: return read_bit_binary();
    case Tag::export_fun: return read_export();
    case Tag::new_fun: return open_fun();
    case Tag::record: return open_record();
    default: return read_identity(tag);
  }
}

Term ExternalDecoder::read_atom(Tag tag) {
  if (tag == Tag::cached_atom) {
    const size_t place = read_number(1);
    return place < cached_atoms_.size() ? cached_atoms_[place] : refuse();
  }
  const bool is_latin1 = tag == Tag::atom || tag == Tag::small_atom;
  if (!is_latin1 && tag != Tag::atom_utf8 && tag != Tag::small_atom_utf8) return refuse();
  const bool is_small = tag == Tag::small_atom || tag == Tag::small_atom_utf8;
  const std::span<const uint8_t> bytes = read_bytes(is_small ? read_number(1) : read_number(2));
  if (malformed_) return Term::none();

  std::string_view text = as_text(bytes);
  std::string converted;
  if (std::all_of(bytes.begin(), bytes.end(), [](uint8_t byte) { return byte < 0x80; })) {
    if (bytes.size() > kMaxAtomCharacters) return refuse();
  } else if (is_latin1 && bytes.size() <= kMaxAtomCharacters) {
    for (const uint8_t byte : bytes) append_utf8(converted, byte);
    text = converted;
  } else if (is_latin1 || !is_atom_text(bytes)) {
    return refuse();
  }
  const Term atom = safe_ ? find_atom(text) : intern_within_limit(text);
  return atom.is_none() ? refuse() : atom;
}

Term ExternalDecoder::read_float(Tag tag) {
  double value = 0;
  if (tag == Tag::new_float) {
    const uint64_t high = read_number(4);
    value = std::bit_cast<double>(high << 32 | read_number(4));
  } else {
    std::string_view text = as_text(read_bytes(kFloatTextBytes));
    text = text.substr(0, text.find('\0'));
    if (text.starts_with('+')) text.remove_prefix(1);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return refuse();
  }
  return std::isfinite(value) ? heap_.floating(value) : refuse();
}

Term ExternalDecoder::read_big(size_t length_bytes) {
  const size_t length = read_number(length_bytes);
  const bool negative = read_number(1) != 0;
  const Term integer = integer_from_bytes(heap_, read_bytes(length), ByteOrder::little, negative);
  return integer.is_none() ? refuse() : integer;
}

Term ExternalDecoder::read_binary() {
  const std::span<const uint8_t> bytes = read_bytes(read_number(4));
  if (source_.is_none() || 2 * bytes.size() <= BitView::of(source_).size / 8) return make_binary(heap_, bytes);
  return sub_binary(heap_, source_, static_cast<size_t>(bytes.data() - Binary(source_).data()), bytes.size());
}

Term ExternalDecoder::read_bit_binary() {
  const size_t length = read_number(4);
  const size_t last_bits = read_number(1);
  const std::span<const uint8_t> bytes = read_bytes(length);
  if (malformed_ || last_bits > 8 || (last_bits == 0) != (length == 0)) return refuse();
  const NewBitstring bits = allocate_bitstring(heap_, length == 0 ? 0 : 8 * (length - 1) + last_bits);
  std::copy(bytes.begin(), bytes.end(), bits.data);
  return bits.term;
}

Term ExternalDecoder::read_identity(Tag tag) {
  Identity identity{Identity::Type::reference};
  const bool has_short_creation =
      tag == Tag::pid || tag == Tag::port || tag == Tag::reference || tag == Tag::new_reference;
  const bool has_length = tag == Tag::new_reference || tag == Tag::newer_reference;
  if (tag == Tag::pid || tag == Tag::new_pid) {
    identity.type = Identity::Type::pid;
    identity.size = 2;
  } else if (tag == Tag::port || tag == Tag::new_port || tag == Tag::v4_port) {
    identity.type = Identity::Type::port;
    identity.size = 2;
  } else if (has_length || tag == Tag::reference) {
    identity.size = has_length ? read_number(2) : 1;
  }
  if (identity.size == 0 || identity.size > Identity::kMaxWords) return refuse();

  identity.node = read_atom(read_tag());
  if (!has_length) {
    if (tag == Tag::v4_port) identity.words[1] = read_number(4);
    identity.words[0] = read_number(4);
    if (identity.type == Identity::Type::pid) identity.words[1] = read_number(4);
  }
  identity.creation = read_number(has_short_creation ? 1 : 4);
  for (size_t index = 0; has_length && index < identity.size; ++index) identity.words[index] = read_number(4);
  constexpr uint32_t kMaxShortCreation = 3;
  if (malformed_ || (has_short_creation && identity.creation > kMaxShortCreation)) return refuse();
  return make_identity(heap_, identity);
}

Term ExternalDecoder::read_export() {
  const Term module = read_atom(read_tag());
  const Term name = read_atom(read_tag());
  const uint32_t arity = read_fun_field();
  if (malformed_ || arity > UINT8_MAX || (safe_ && !is_known_function(module, name, arity))) return refuse();
  return make_fun(heap_, export_for_fun(module, name, arity), {});
}

uint32_t ExternalDecoder::read_fun_field() {
  const Tag tag = read_tag();
  if (tag != Tag::small_integer && tag != Tag::integer) refuse();
  return read_number(tag == Tag::integer ? 4 : 1);
}

// The parts are the lambda, then the environment.
Term ExternalDecoder::open_fun() {
  read_number(4);  // the size, which the content also tells
  const uint32_t arity = read_number(1);
  std::array<uint8_t, 16> md5{};
  const std::span<const uint8_t> md5_bytes = read_bytes(md5.size());
  std::copy(md5_bytes.begin(), md5_bytes.end(), md5.begin());
  const uint32_t index = read_number(4);
  const uint32_t free_count = read_number(4);
  const Term module = read_atom(read_tag());
  read_fun_field();  // the old index
  const uint32_t old_unique = read_fun_field();
  const Term creator = read_identity(read_tag());
  if (malformed_ || !creator.is_pid() || free_count > UINT8_MAX - arity) return refuse();

  const Lambda& lambda = lambda_of(module, md5, index, old_unique, arity, free_count);
  if (lambda.arity != arity || lambda.free_count != free_count) return refuse();
  if (free_count == 0) return make_fun(heap_, lambda, {});
  parts_.push(Term::from_pointer(&lambda));
  return open(Tag::new_fun, 1 + free_count, 1);
}

// The parts are the elements of the definition, then the values.
Term ExternalDecoder::open_record() {
  const size_t size = read_number(4);
  const uint32_t flags = read_number(1);
  if (flags > 1 || size > kMaxTupleArity - Record::kFirstField) return refuse();
  parts_.push(read_atom(read_tag()));
  parts_.push(read_atom(read_tag()));
  parts_.push(Term::boolean(flags == 1));
  if (malformed_) return Term::none();
  if (size == 0) return close_record(parts_.pop(Record::kFirstField));
  return open(Tag::record, Record::kFirstField + 2 * size, Record::kFirstField);
}

Term ExternalDecoder::open(Tag tag, size_t parts, size_t parts_pushed) {
  if (!has(parts - parts_pushed)) return Term::none();
  push_open();
  open_ = {tag, parts, parts - parts_pushed};
  return Term::none();
}

void ExternalDecoder::push_open() {
  enclosing_.push(natural(open_.parts << 8 | static_cast<uint8_t>(open_.tag)));
  enclosing_.push(natural(open_.missing));
}

void ExternalDecoder::pop_open() {
  const auto missing = static_cast<size_t>(enclosing_.pop().as_small());
  const auto parts_and_tag = static_cast<size_t>(enclosing_.pop().as_small());
  open_ = {static_cast<Tag>(parts_and_tag & 0xff), parts_and_tag >> 8, missing};
}

[[gnu::always_inline]] inline Term ExternalDecoder::close() {
  const std::span<Term> parts = parts_.pop(open_.parts);
  switch (open_.tag) {
    case Tag::list: return heap_.list_of(parts.first(parts.size() - 1), parts.back());
    case Tag::map: {
      const Term map = map_from_pairs(heap_, parts);
      return 2 * map_size(map) == parts.size() ? map : refuse();
    }
    case Tag::new_fun: return make_fun(heap_, *parts[0].as_pointer<const Lambda>(), parts.subspan(1));
    case Tag::record: return close_record(parts);
    default: return heap_.tuple_of(parts);
  }
}

Term ExternalDecoder::close_record(std::span<Term> parts) {
  const size_t size = (parts.size() - Record::kFirstField) / 2;
  const std::span<const Term> fields = parts.subspan(Record::kFirstField, size);
  if (!std::all_of(fields.begin(), fields.end(), [](Term field) { return field.is_atom(); }) ||
      !are_distinct_fields(fields)) {
    return refuse();
  }
  const Term record = allocate_record(heap_, heap_.tuple_of(parts.first(Record::kFirstField + size)));
  std::copy_n(parts.last(size).data(), size, record.as<Record>().values());
  return record;
}

ExternalDecoder::Status ExternalDecoder::run(size_t byte_budget) {
  for (const uint8_t* first = next_; static_cast<size_t>(next_ - first) <= byte_budget;) {
    Term term = read_term();
    while (!term.is_none() && !malformed_) {
      parts_.push(term);
      if (--open_.missing > 0) break;
      if (open_.tag == Tag::nil) {
        result_ = term;
        return Status::finished;
      }
      term = close();
      pop_open();
    }
    if (malformed_) return Status::malformed;
  }
  return Status::unfinished;
}

Term inflate_term(Heap& heap, std::span<const uint8_t> bytes, size_t& used) {
  constexpr size_t kHeadBytes = 5;
  constexpr size_t kMaxDeflateRatio = 1032;
  if (bytes.size() < kHeadBytes) return Term::none();
  size_t size = 0;
  for (size_t index = 1; index < kHeadBytes; ++index) size = size << 8 | bytes[index];
  if (size / kMaxDeflateRatio > bytes.size() || size > decompression_limit()) return Term::none();

  const NewBitstring plain = allocate_binary(heap, size);
  uLongf written = size;
  uLong read = bytes.size() - kHeadBytes;
  if (uncompress2(plain.data, &written, bytes.data() + kHeadBytes, &read) != Z_OK || written != size) {
    return Term::none();
  }
  used = kHeadBytes + read;
  return plain.term;
}

Term decode_external(Heap& heap, std::span<const uint8_t> bytes, DecodeOptions options) {
  if (bytes.empty() || bytes[0] != kExternalVersion) return Term::none();
  bytes = bytes.subspan(1);

  size_t compressed_size = 0;
  if (is_compressed_term(bytes)) {
    const Term plain = inflate_term(heap, bytes, compressed_size);
    if (plain.is_none()) return plain;
    bytes = Binary(plain).bytes();
  }
  ExternalDecoder decoder(heap, bytes, options.safe);
  if (decoder.run(SIZE_MAX) != ExternalDecoder::Status::finished) return Term::none();
  if (options.used != nullptr) *options.used = 1 + (compressed_size > 0 ? compressed_size : decoder.used());
  return decoder.result();
}

}  // namespace clause
