// vm/files/owned_bytes.cpp: sharing or copying iodata.
//
// Threads: the one that runs the process.
#include "vm/files/owned_bytes.h"

#include "vm/data/iolists.h"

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

}  // namespace clause
