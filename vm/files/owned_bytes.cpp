// vm/files/owned_bytes.cpp: sharing or copying iodata.
//
// Threads: the one that runs the process.
#include "vm/files/owned_bytes.h"

#include "vm/data/iodata_walker.h"
#include "vm/data/iolists.h"
#include "vm/memory/refusable.h"

namespace clause {

std::optional<OwnedBytes> OwnedBytes::of(Context& context, Term iodata) {
  constexpr size_t kMostCopiedBytes = 1024;
  OwnedBytes bytes;
  if (iodata.is(Kind::slice) && is_binary(iodata)) {
    const BitView view = BitView::of(iodata);
    if (view.start % 8 == 0 && view.size / 8 > kMostCopiedBytes) {
      Shared* buffer = iodata.as<Slice>().owner.as<Handle>().shared;
      buffer->retain();
      bytes.buffer_ = hold_buffer(buffer);
      bytes.shared_ = {reinterpret_cast<const char*>(view.data) + view.start / 8, view.size / 8};
      return bytes;
    }
  }
  if (!append_iodata(bytes.copy_, iodata)) return std::nullopt;
  context.charge(bytes.copy_.size() / 64);
  return bytes;
}

// A sink for IodataWalker, whose input is known to be iodata.
struct OwnedBytes::Splitter {
  static constexpr size_t kBitsPerStep = kMaxBitstringBits;
  static constexpr size_t kPieceBytes = size_t{1} << 20;

  std::string& piece_to_fill() {
    if (pieces.empty() || pieces.back().view().size() >= kPieceBytes) {
      reserve_or_refuse(pieces.emplace_back().copy_, kPieceBytes);
    }
    return pieces.back().copy_;
  }
  void byte(uint8_t value) { piece_to_fill().push_back(static_cast<char>(value)); }
  bool bits(BitView part, Term binary) {
    if (part.size / 8 < kPieceBytes) return append_iodata(piece_to_fill(), binary);
    if (!pieces.empty()) pieces.back().copy_.shrink_to_fit();
    pieces.push_back(*of(context, binary));
    return true;
  }

  Context& context;
  std::vector<OwnedBytes> pieces;
};

std::optional<std::vector<OwnedBytes>> OwnedBytes::pieces_of(Context& context, Term iodata) {
  const std::optional<size_t> size = iodata_size(iodata);
  if (!size) return std::nullopt;
  Splitter splitter{context};
  if (*size < 2 * Splitter::kPieceBytes) {
    splitter.pieces.push_back(*of(context, iodata));
  } else {
    IodataWalker walker(iodata);
    walker.walk(splitter);
    context.charge(walker.steps());
  }
  return std::move(splitter.pieces);
}

}  // namespace clause
