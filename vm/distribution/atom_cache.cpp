// vm/distribution/atom_cache.cpp: writes and reads the part of a header that lists atoms.
//
// After the count come half bytes, low half first: one for each atom, with the high bits of its slot, and a last that
// says how wide the lengths are. Then each atom has the low byte of its slot and, if it is new, a length and its text.
// Threads: one at a time.
#include "vm/distribution/atom_cache.h"

#include <utility>

#include "ports/framer.h"
#include "vm/term/atom_limit.h"
#include "vm/term/utf8.h"

namespace clause::distribution {
namespace {

constexpr unsigned kIsNew = 8, kSegment = 7, kHasLongAtoms = 1;

constexpr size_t half_bytes_for(size_t count) { return count / 2 + 1; }

bool take(std::string_view& bytes, size_t count, std::string_view& taken) {
  taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  return taken.size() == count;
}

Term take_atom(std::string_view& bytes, size_t length_bytes) {
  std::string_view length, text;
  const bool is_valid = take(bytes, length_bytes, length) && take(bytes, ports::read_big_endian(length), text) &&
                        is_valid_utf8(text) && utf8_length(text) <= kMaxAtomCharacters;
  return is_valid ? intern_within_limit(text) : Term::none();
}

}  // namespace

void AtomCache::write_header(std::span<const Term> atoms, std::string& output) {
  output += static_cast<char>(atoms.size());
  if (atoms.empty()) return;
  const size_t halves = output.size();
  output.append(half_bytes_for(atoms.size()), '\0');
  for (size_t place = 0; place < atoms.size(); ++place) {
    const uint32_t index = atoms[place].atom_index();
    const size_t slot = index % slots_.size();
    const bool is_new = std::exchange(slots_[slot], index + 1) != index + 1;
    char& pair = output[halves + place / 2];
    pair = static_cast<char>(pair | (slot >> 8 | (is_new ? kIsNew : 0)) << 4 * (place % 2));
    output += static_cast<char>(slot);
    if (!is_new) continue;
    output += static_cast<char>(atom_text(atoms[place]).size());
    output += atom_text(atoms[place]);
  }
}

bool AtomCache::read_header(std::string_view& bytes, std::vector<Term>& atoms) {
  atoms.clear();
  std::string_view byte, halves;
  if (!take(bytes, 1, byte)) return false;
  const size_t count = static_cast<uint8_t>(byte[0]);
  if (count == 0) return true;
  if (!take(bytes, half_bytes_for(count), halves)) return false;
  const auto half = [&](size_t place) { return static_cast<uint8_t>(halves[place / 2]) >> 4 * (place % 2) & 0xfU; };
  for (size_t place = 0; place < count; ++place) {
    if (!take(bytes, 1, byte)) return false;
    uint32_t& slot = slots_[(half(place) & kSegment) << 8 | static_cast<uint8_t>(byte[0])];
    if ((half(place) & kIsNew) != 0) {
      const Term atom = take_atom(bytes, (half(count) & kHasLongAtoms) != 0 ? 2 : 1);
      slot = atom.is_none() ? 0 : atom.atom_index() + 1;
    }
    if (slot == 0) return false;
    atoms.push_back(Term::atom(slot - 1));
  }
  return true;
}

}  // namespace clause::distribution
