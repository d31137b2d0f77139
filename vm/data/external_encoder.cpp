// vm/data/external_encoder.cpp: from terms to the external term format.
#include "vm/data/external_encoder.h"

#include <zlib.h>

#include <cstdio>
#include <cstring>
#include <utility>

#include "vm/data/bit_fields.h"
#include "vm/data/compare.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/list_walk.h"
#include "vm/data/lists.h"
#include "vm/data/map_sorting.h"
#include "vm/data/map_walk.h"
#include "vm/data/record_layout.h"
#include "vm/term/callable.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

using Tag = ExternalTag;

// Leaves the bytes after the number as they are.
inline void store_four_bytes(uint8_t* target, size_t number) {
  const uint32_t swapped = __builtin_bswap32(static_cast<uint32_t>(number));
  std::memcpy(target, &swapped, sizeof swapped);
}

}  // namespace

ExternalEncoder::ExternalEncoder(Heap& heap, EncodeOptions options, Term saved)
    : heap_(heap), options_(options), pending_(saved) {}

[[gnu::always_inline]] inline uint8_t* ExternalEncoder::extend(size_t bytes) {
  if (static_cast<size_t>(limit_ - next_) < bytes) [[unlikely]] {
    grow(bytes);
  }
  return std::exchange(next_, next_ + bytes);
}

[[gnu::noinline]] void ExternalEncoder::grow(size_t bytes) {
  const size_t used = written();
  const size_t capacity = 2 * (used + bytes) + 4 * kInlineBytes;
  auto larger = std::make_unique_for_overwrite<uint8_t[]>(capacity + kSpareBytes);
  std::memcpy(larger.get(), start_, used);
  allocated_ = std::move(larger);
  start_ = allocated_.get();
  next_ = start_ + used;
  limit_ = start_ + capacity;
}

[[gnu::always_inline]] inline void ExternalEncoder::write_number(uint64_t number, size_t bytes) {
  store_big_endian(extend(bytes), number << (64 - 8 * bytes));
}

[[gnu::always_inline]] inline void ExternalEncoder::write_head(Tag tag, uint64_t number, size_t bytes) {
  if (number > UINT32_MAX) too_large_ = true;
  write_number(uint64_t{static_cast<uint8_t>(tag)} << 8 * bytes | static_cast<uint32_t>(number), 1 + bytes);
}

[[gnu::always_inline]] inline void ExternalEncoder::write_bytes(std::string_view bytes) {
  copy_short(extend(bytes.size()), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

void ExternalEncoder::start(Term term) {
  write_number(kExternalVersion, 1);
  pending_.push(term);
}

ExternalEncoder::Status ExternalEncoder::run(size_t budget) {
  constexpr int kMaxDepth = 48;
  while (!pending_.empty() && !too_large_) {
    // A fun's size precedes it, so its bytes must be kept until it ends.
    if (work() > budget && open_funs_.empty()) return Status::unfinished;
    stop_at_ = budget - std::min(budget, comparisons_);
    const Term term = pending_.pop();
    if (!term.is_none()) {
      write_term(term, kMaxDepth);
    } else if (const Term rest = pending_.pop(); rest.is_cons()) {
      write_elements(rest, kMaxDepth);
    } else if (rest.is_tuple()) {
      write_entries(rest, kMaxDepth);
    } else {
      finish_fun();
    }
    pending_.end_deferring();
  }
  return too_large_ ? Status::too_large : Status::finished;
}

[[gnu::always_inline]] inline void ExternalEncoder::write_integer(Term integer) {
  if (is_byte(integer)) return write_head(Tag::small_integer, static_cast<uint8_t>(integer.as_small()), 1);
  if (!integer.is_small() || integer.as_small() < INT32_MIN || integer.as_small() > INT32_MAX)
    return write_big(integer);
  write_head(Tag::integer, static_cast<uint32_t>(integer.as_small()), 4);
}

[[gnu::always_inline]] inline void ExternalEncoder::write_atom(Term atom) {
  if (atoms_ != nullptr) {
    if (const std::optional<uint8_t> place = atoms_->add(atom)) return write_head(Tag::cached_atom, *place, 1);
  }
  if (options_.minor_version < 2 && write_latin1_atom(atom)) return;
  const std::string_view text = atom_text(atom);
  const size_t size = text.size();
  if (size <= sizeof(uint64_t)) {
    uint8_t* const target = extend(2 + size);
    target[0] = static_cast<uint8_t>(Tag::small_atom_utf8);
    target[1] = static_cast<uint8_t>(size);
    return store_big_endian(target + 2, atom_entry(atom).prefix);
  }
  size <= UINT8_MAX ? write_head(Tag::small_atom_utf8, size, 1) : write_head(Tag::atom_utf8, size, 2);
  write_bytes(text);
}

// Writes a part of a term now, or else once the walk has come back out.
[[gnu::always_inline]] inline void ExternalEncoder::visit(Term term, int depth) {
  if (written() >= stop_at_) return defer(term);
  if (term.is_small()) return write_integer(term);
  if (term.is_atom()) return write_atom(term);
  depth == 0 ? defer(term) : write_term(term, depth - 1);
}

[[gnu::always_inline]] inline void ExternalEncoder::visit_all(std::span<const Term> terms, int depth) {
  for (const Term term : terms) visit(term, depth);
}

// All that follows must be deferred too.
[[gnu::noinline]] void ExternalEncoder::defer(Term term) {
  stop_at_ = 0;
  pending_.defer(term);
}

void ExternalEncoder::defer_mark(Term rest) {
  defer(Term::none());
  defer(rest);
}

[[gnu::noinline]] void ExternalEncoder::write_tuple(Tuple tuple, int depth) {
  const size_t arity = tuple.arity();
  arity <= UINT8_MAX ? write_head(Tag::small_tuple, arity, 1) : write_head(Tag::large_tuple, arity, 4);
  visit_all(tuple.elements(), depth);
}

// Only jumps, and so saves no registers.
void ExternalEncoder::write_term(Term term, int depth) {
  if (term.is_tuple()) return write_tuple(Tuple(term), depth);
  if (term.is_cons()) return write_list(term, depth);
  if (term.is_bitstring()) return write_bitstring(term);
  if (term.is_map()) return write_map(term, depth);
  if (term.is_float()) return write_float(term.as_float());
  write_other(term, depth);
}

[[gnu::noinline]] void ExternalEncoder::write_other(Term term, int depth) {
  if (term.is_nil()) return write_head(Tag::nil, 0, 0);
  if (term.is_atom()) return write_atom(term);
  if (term.is_integer()) return write_integer(term);
  if (term.is_record()) return write_record(term, depth);
  if (term.is_fun()) return write_fun(term, depth);
  write_identity(term);
}

[[gnu::noinline]] void ExternalEncoder::write_big(Term integer) {
  const size_t size = magnitude_size(integer);
  size <= UINT8_MAX ? write_head(Tag::small_big, size, 1) : write_head(Tag::large_big, size, 4);
  write_number(is_negative(integer) ? 1 : 0, 1);
  magnitude_to_bytes(integer, {extend(size), size}, ByteOrder::little);
}

[[gnu::noinline]] void ExternalEncoder::write_float(double value) {
  if (options_.minor_version == 0) return write_float_text(value);
  uint8_t* const target = extend(1 + sizeof value);
  target[0] = static_cast<uint8_t>(Tag::new_float);
  store_big_endian(target + 1, std::bit_cast<uint64_t>(value));
}

[[gnu::noinline]] void ExternalEncoder::write_float_text(double value) {
  char text[kFloatTextBytes]{};
  std::snprintf(text, sizeof text, "%.20e", value);
  write_head(Tag::float_text, 0, 0);
  write_bytes({text, sizeof text});
}

// Gives false if the name is not Latin-1.
[[gnu::noinline]] bool ExternalEncoder::write_latin1_atom(Term atom) {
  const std::optional<std::string> latin1 = utf8_to_latin1(atom_text(atom));
  if (!latin1) return false;
  write_head(Tag::atom, latin1->size(), 2);
  write_bytes(*latin1);
  return true;
}

[[gnu::noinline]] void ExternalEncoder::write_list(Term list, int depth) {
  // Most strings are short, and are written as they are checked.
  constexpr size_t kHeadBytes = 3, kShortString = 32;
  if (is_byte(list.head())) {
    uint8_t* const start = extend(kHeadBytes + kShortString);
    size_t count = 0;
    Term cell = list;
    for (; count < kShortString && cell.is_cons() && is_byte(cell.head()); cell = cell.tail()) {
      start[kHeadBytes + count++] = static_cast<uint8_t>(cell.head().as_small());
    }
    start[0] = static_cast<uint8_t>(Tag::string);
    start[1] = 0;
    start[2] = static_cast<uint8_t>(count);
    next_ = cell.is_nil() ? start + kHeadBytes + count : start;
    if (cell.is_nil()) return;
  }
  write_any_list(list, depth);
}

[[gnu::noinline]] void ExternalEncoder::write_any_list(Term list, int depth) {
  size_t length = 0;
  const Term rest = walk_list(list, length, SIZE_MAX, [](Term element) { return is_byte(element); });
  if (rest.is_nil() && length <= UINT16_MAX) {
    write_head(Tag::string, length, 2);
    uint8_t* target = extend(length);
    size_t index = 0;
    walk_list(list, index, length, [&](Term byte) {
      target[index] = static_cast<uint8_t>(byte.as_small());
      return true;
    });
    return;
  }
  walk_list(rest, length, SIZE_MAX, [](Term /*element*/) { return true; });
  write_head(Tag::list, length, 4);
  write_elements(list, depth);
}

void ExternalEncoder::write_elements(Term list, int depth) {
  do {
    visit(list.head(), depth);
    list = list.tail();
  } while (list.is_cons() && !pending_.is_deferring());
  list.is_cons() ? defer_mark(list) : visit(list, depth);
}

[[gnu::noinline]] void ExternalEncoder::write_map(Term map, int depth) {
  write_head(Tag::map, map_size(map), 4);
  if (map.kind() != Kind::flat_map) {
    return write_entries(options_.deterministic ? map : heap_.tuple(map, Term::small(0)), depth);
  }
  auto& flat = map.as<FlatMap>();
  const Tuple keys(flat.keys);
  for (size_t index = 0, size = flat.size(); index < size; ++index) {
    visit(keys[index], depth);
    visit(flat.values()[index], depth);
  }
}

// A large map is taken a part at a time. The state is that of its sorting, or else {Map, Position}.
[[gnu::noinline]] void ExternalEncoder::write_entries(Term state, int depth) {
  constexpr size_t kEntriesAtOnce = 4096;
  SortingStep step{.rest = Term::nil()};
  if (options_.deterministic) {
    step = sort_map_further(heap_, state);
    comparisons_ += step.comparisons;
    stop_at_ -= std::min(stop_at_, step.comparisons);
  } else {
    const Term map = Tuple(state)[0];
    step.entries.reserve(std::min(map_size(map), kEntriesAtOnce));
    const size_t rest = walk_map<MapOrder::backwards>(map, Tuple(state)[1].as_small(), kEntriesAtOnce,
                                                      [&](MapEntry entry) { step.entries.push_back(entry); });
    if (rest != 0) step.rest = heap_.tuple(map, natural(rest));
  }
  for (const auto [key, value] : step.entries) {
    visit(key, depth);
    visit(value, depth);
  }
  if (!step.rest.is_nil()) defer_mark(step.rest);
}

[[gnu::noinline]] void ExternalEncoder::write_record(Term record, int depth) {
  auto& content = record.as<Record>();
  write_head(Tag::record, content.size(), 4);
  write_number(content.exported() ? 1 : 0, 1);
  write_atom(content.module());
  write_atom(content.name());
  for (const Term field : content.fields()) write_atom(field);
  visit_all({content.values(), content.size()}, depth);
}

[[gnu::noinline]] void ExternalEncoder::write_bitstring(Term bitstring) {
  constexpr size_t kHeadBytes = 5;
  const BitView bits = BitView::of(bitstring);
  const size_t size = bits.size / 8;
  if ((bits.start | bits.size) % 8 != 0 || size > HeapBits::kMaxBytes) return write_any_bitstring(bitstring);
  uint8_t* const target = extend(kHeadBytes + size);
  target[0] = static_cast<uint8_t>(Tag::binary);
  store_four_bytes(target + 1, size);
  copy_words(target + kHeadBytes, bits.data + bits.start / 8, (size + 7) / 8);
}

[[gnu::noinline]] void ExternalEncoder::write_any_bitstring(Term bitstring) {
  const BitView bits = BitView::of(bitstring);
  const size_t size = bytes_for(bits.size);
  const bool is_whole = bits.size % 8 == 0;
  write_head(is_whole ? Tag::binary : Tag::bit_binary, size, 4);
  if (too_large_) return;
  if (!is_whole) {
    write_number(bits.size % 8, 1);
    copy_bits(extend(size), 0, BitView::of(bitstring));
  } else if (size > HeapBits::kMaxBytes) {
    splices_.push_back({written(), bitstring});
    spliced_bytes_ += size;
  } else {
    write_bits(extend(size), 0, bits);
  }
}

[[gnu::noinline]] void ExternalEncoder::write_identity(Term term) {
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

[[gnu::noinline]] void ExternalEncoder::write_fun(Term fun, int depth) {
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
  visit_all(environment, depth);
  pending_.is_deferring() ? defer_mark(Term::nil()) : finish_fun();
}

void ExternalEncoder::finish_fun() {
  const auto [offset, size_before] = open_funs_.back();
  open_funs_.pop_back();
  if (size() - size_before > UINT32_MAX) too_large_ = true;
  store_four_bytes(start_ + offset, size() - size_before);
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
  store_four_bytes(&output[2], plain.size());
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
