// vm/data/external_encoder.cpp: from terms to the external term format.
#include "vm/data/external_encoder.h"

#include <zlib.h>

#include <cstdio>
#include <cstring>
#include <ranges>

#include "vm/data/bitstrings.h"
#include "vm/data/compare.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/map_sorting.h"
#include "vm/data/map_walk.h"
#include "vm/data/record_layout.h"
#include "vm/term/callable.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

using Tag = ExternalTag;

inline void store_big_endian(uint8_t* target, uint64_t number, size_t bytes) {
  for (size_t index = bytes; index-- > 0; number >>= 8) target[index] = static_cast<uint8_t>(number);
}

}  // namespace

ExternalEncoder::ExternalEncoder(Heap& heap, EncodeOptions options, Term saved)
    : heap_(heap), options_(options), pending_(saved) {}

inline uint8_t* ExternalEncoder::extend(size_t bytes) {
  if (static_cast<size_t>(limit_ - next_) < bytes) [[unlikely]] {
    grow(bytes);
  }
  next_ += bytes;
  return next_ - bytes;
}

void ExternalEncoder::grow(size_t bytes) {
  const size_t used = written();
  const size_t capacity = 2 * (used + bytes);
  auto larger = std::make_unique_for_overwrite<uint8_t[]>(capacity);
  std::memcpy(larger.get(), start_, used);
  allocated_ = std::move(larger);
  start_ = allocated_.get();
  next_ = start_ + used;
  limit_ = start_ + capacity;
}

inline void ExternalEncoder::write_number(uint64_t number, size_t bytes) {
  store_big_endian(extend(bytes), number, bytes);
}

inline void ExternalEncoder::write_head(Tag tag, uint64_t number, size_t bytes) {
  if (number > UINT32_MAX) too_large_ = true;
  uint8_t* target = extend(1 + bytes);
  target[0] = static_cast<uint8_t>(tag);
  store_big_endian(target + 1, number, bytes);
}

void ExternalEncoder::write_bytes(std::string_view bytes) {
  std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
}

void ExternalEncoder::start(Term term) {
  write_number(kExternalVersion, 1);
  pending_.push(term);
}

ExternalEncoder::Status ExternalEncoder::run(size_t budget) {
  stop_at_ = budget;
  while (!pending_.empty() && !too_large_) {
    // A fun's size precedes it, so its bytes must be kept until it ends.
    if (work() > stop_at_ && open_funs_.empty()) return Status::unfinished;
    const Term term = pending_.pop();
    if (!term.is_none()) {
      write_term(term);
    } else if (const Term rest = pending_.pop(); rest.is_cons()) {
      write_elements(rest);
    } else if (rest.is_tuple()) {
      push_entries(rest);
    } else {
      finish_fun();
    }
  }
  return too_large_ ? Status::too_large : Status::finished;
}

void ExternalEncoder::write_term(Term term) {
  if (term.is_atom()) return write_atom(term);
  if (term.is_cons()) return write_list(term);
  if (term.is_nil()) return write_head(Tag::nil, 0, 0);
  if (term.is_integer()) return write_integer(term);
  if (term.is_tuple()) {
    const size_t arity = Tuple(term).arity();
    arity <= UINT8_MAX ? write_head(Tag::small_tuple, arity, 1) : write_head(Tag::large_tuple, arity, 4);
    return pending_.push_reversed(Tuple(term).elements());
  }
  if (term.is_bitstring()) return write_bitstring(term);
  if (term.is_float()) return write_float(term.as_float());
  if (term.is_map()) return write_map(term);
  if (term.is_record()) return write_record(term);
  if (term.is_fun()) return write_fun(term);
  write_identity(term);
}

void ExternalEncoder::write_integer(Term integer) {
  if (is_byte(integer)) return write_head(Tag::small_integer, static_cast<uint8_t>(integer.as_small()), 1);
  if (integer.is_small() && integer.as_small() >= INT32_MIN && integer.as_small() <= INT32_MAX) {
    return write_head(Tag::integer, static_cast<uint32_t>(integer.as_small()), 4);
  }
  const size_t size = magnitude_size(integer);
  size <= UINT8_MAX ? write_head(Tag::small_big, size, 1) : write_head(Tag::large_big, size, 4);
  write_number(is_negative(integer) ? 1 : 0, 1);
  magnitude_to_bytes(integer, {extend(size), size}, ByteOrder::little);
}

void ExternalEncoder::write_float(double value) {
  if (options_.minor_version > 0) {
    write_head(Tag::new_float, 0, 0);
    return write_number(std::bit_cast<uint64_t>(value), sizeof value);
  }
  char text[kFloatTextBytes]{};
  std::snprintf(text, sizeof text, "%.20e", value);
  write_head(Tag::float_text, 0, 0);
  write_bytes({text, sizeof text});
}

void ExternalEncoder::write_atom(Term atom) {
  const std::string_view text = atom_text(atom);
  if (options_.minor_version < 2) {
    if (const std::optional<std::string> latin1 = utf8_to_latin1(text)) {
      write_head(Tag::atom, latin1->size(), 2);
      return write_bytes(*latin1);
    }
  }
  const size_t size = text.size();
  size <= UINT8_MAX ? write_head(Tag::small_atom_utf8, size, 1) : write_head(Tag::atom_utf8, size, 2);
  write_bytes(text);
}

void ExternalEncoder::write_list(Term list) {
  size_t length = 0;
  Term rest = list;
  for (; rest.is_cons() && is_byte(rest.head()); rest = rest.tail()) ++length;
  if (rest.is_nil() && length <= UINT16_MAX) {
    write_head(Tag::string, length, 2);
    uint8_t* target = extend(length);
    for (const Term byte : ListElements(list)) *target++ = static_cast<uint8_t>(byte.as_small());
    return;
  }
  for (; rest.is_cons(); rest = rest.tail()) ++length;
  write_head(Tag::list, length, 4);
  write_elements(list);
}

void ExternalEncoder::write_elements(Term list) {
  for (; list.head().is_small() && list.tail().is_cons() && written() <= stop_at_; list = list.tail()) {
    write_integer(list.head());
  }
  pending_.push(list.tail());
  if (list.tail().is_cons()) pending_.push(Term::none());
  pending_.push(list.head());
}

void ExternalEncoder::write_map(Term map) {
  write_head(Tag::map, map_size(map), 4);
  if (map.kind() == Kind::flat_map) {
    auto& flat = map.as<FlatMap>();
    for (size_t index = flat.size(); index-- > 0;) {
      pending_.push(flat.values()[index]);
      pending_.push(Tuple(flat.keys)[index]);
    }
    return;
  }
  push_entries(options_.deterministic ? map : heap_.tuple(map, Term::small(0)));
}

// A large map is taken a part at a time. The state is that of its sorting, or else {Map, Position}.
void ExternalEncoder::push_entries(Term state) {
  constexpr size_t kEntriesAtOnce = 4096;
  SortingStep step{.rest = Term::nil()};
  if (options_.deterministic) {
    step = sort_map_further(heap_, state);
    comparisons_ += step.comparisons;
  } else {
    const Term map = Tuple(state)[0];
    const size_t rest = walk_map<MapOrder::backwards>(map, Tuple(state)[1].as_small(), kEntriesAtOnce,
                                                      [&](MapEntry entry) { step.entries.push_back(entry); });
    if (rest != 0) step.rest = heap_.tuple(map, natural(rest));
  }
  if (!step.rest.is_nil()) {
    pending_.push(step.rest);
    pending_.push(Term::none());
  }
  for (const auto [key, value] : std::views::reverse(step.entries)) {
    pending_.push(value);
    pending_.push(key);
  }
}

void ExternalEncoder::write_record(Term record) {
  auto& content = record.as<Record>();
  write_head(Tag::record, content.size(), 4);
  write_number(content.exported() ? 1 : 0, 1);
  write_atom(content.module());
  write_atom(content.name());
  for (const Term field : content.fields()) write_atom(field);
  pending_.push_reversed({content.values(), content.size()});
}

void ExternalEncoder::write_bitstring(Term bitstring) {
  const BitView bits = BitView::of(bitstring);
  const size_t size = bytes_for(bits.size);
  const bool is_whole = bits.size % 8 == 0;
  write_head(is_whole ? Tag::binary : Tag::bit_binary, size, 4);
  if (too_large_) return;
  if (!is_whole) write_number(bits.size % 8, 1);
  if (is_whole && size > HeapBits::kMaxBytes) {
    splices_.push_back({written(), bitstring});
    spliced_bytes_ += size;
  } else {
    copy_bits(extend(size), 0, bits);
  }
}

void ExternalEncoder::write_identity(Term term) {
  const Identity identity = identity_of(term);
  if (identity.type == Identity::Type::reference) {
    write_head(Tag::newer_reference, identity.size, 2);
    write_atom(identity.node);
    write_number(identity.creation, 4);
    for (size_t index = 0; index < identity.size; ++index) write_number(identity.words[index], 4);
    return;
  }
  const bool is_pid = identity.type == Identity::Type::pid;
  write_head(is_pid ? Tag::new_pid : Tag::v4_port, 0, 0);
  write_atom(identity.node);
  write_number(identity.words[is_pid ? 0 : 1], 4);
  write_number(identity.words[is_pid ? 1 : 0], 4);
  write_number(identity.creation, 4);
}

void ExternalEncoder::write_fun(Term fun) {
  const Callable& target = *fun.as<Fun>().target;
  if (target.type == Callable::Type::exported) {
    write_head(Tag::export_fun, 0, 0);
    write_atom(target.module_name);
    write_atom(target.name);
    return write_integer(Term::small(target.arity));
  }
  const auto& lambda = static_cast<const Lambda&>(target);
  const std::span<const Term> environment = fun.as<Fun>().environment();
  write_head(Tag::new_fun, 0, 0);
  open_funs_.push_back({written(), size()});
  write_number(0, 4);
  write_number(lambda.arity, 1);
  std::copy(lambda.md5.begin(), lambda.md5.end(), extend(lambda.md5.size()));
  write_number(lambda.index, 4);
  write_number(environment.size(), 4);
  write_atom(lambda.module_name);
  write_integer(Term::small(static_cast<int32_t>(lambda.index)));
  write_integer(Term::small(static_cast<int32_t>(lambda.old_unique)));
  write_identity(Term::pid(0));  // funs do not know their creator
  pending_.push(Term::nil());
  pending_.push(Term::none());
  pending_.push_reversed(environment);
}

void ExternalEncoder::finish_fun() {
  const auto [offset, size_before] = open_funs_.back();
  open_funs_.pop_back();
  if (size() - size_before > UINT32_MAX) too_large_ = true;
  store_big_endian(start_ + offset, size() - size_before, 4);
}

void ExternalEncoder::copy_to(uint8_t* target) const {
  const uint8_t* source = start_;
  for (const auto [offset, binary] : splices_) {
    target = std::copy<const uint8_t*>(source, start_ + offset, target);
    source = start_ + offset;
    const BitView bits = BitView::of(binary);
    copy_bits(target, 0, bits);
    target += bits.size / 8;
  }
  std::copy<const uint8_t*>(source, next_, target);
}

Term ExternalEncoder::push_binaries(Heap& heap, Term reversed) const {
  size_t done = 0;
  const auto push_written = [&](size_t end) {
    if (end > done) reversed = heap.cons(make_binary(heap, std::span(start_ + done, end - done)), reversed);
    done = end;
  };
  for (const auto [offset, binary] : splices_) {
    push_written(offset);
    reversed = heap.cons(stable_bitstring(heap, binary), reversed);
  }
  push_written(written());
  return reversed;
}

std::vector<uint8_t> compress_term(std::span<const uint8_t> encoding, int level) {
  constexpr size_t kHeadBytes = 6;
  const std::span<const uint8_t> plain = encoding.subspan(1);
  if (encoding.size() <= kHeadBytes || plain.size() > UINT32_MAX) return {};
  std::vector<uint8_t> output(encoding.size());
  uLongf size = output.size() - kHeadBytes;
  if (compress2(output.data() + kHeadBytes, &size, plain.data(), plain.size(), level) != Z_OK) return {};
  output[0] = kExternalVersion;
  output[1] = static_cast<uint8_t>(Tag::compressed);
  store_big_endian(&output[2], plain.size(), 4);
  output.resize(kHeadBytes + size);
  return output;
}

bool encode_external(std::vector<uint8_t>& output, Term term, EncodeOptions options) {
  Heap scratch;
  ExternalEncoder encoder(scratch, options);
  encoder.start(term);
  if (encoder.run(SIZE_MAX) != ExternalEncoder::Status::finished) return false;
  const size_t start = output.size();
  output.resize(start + encoder.size());
  encoder.copy_to(&output[start]);
  if (options.compression == 0) return true;
  const std::vector<uint8_t> compressed = compress_term(std::span(output).subspan(start), options.compression);
  if (!compressed.empty()) {
    output.resize(start);
    output.insert(output.end(), compressed.begin(), compressed.end());
  }
  return true;
}

}  // namespace clause
