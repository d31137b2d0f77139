// vm/files/owned_bytes.h: the bytes of iodata, kept for use after the builtin that was given them has returned.
//
// Threads: any, once made.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vm/context/context.h"

namespace clause {

// Takes over one of the caller's counts.
template <std::derived_from<Shared> Owner>
std::shared_ptr<Owner> hold_buffer(Owner* counted) {
  return {counted, [](Owner* owner) { owner->release(); }};
}

// A large binary is shared, not copied.
class OwnedBytes {
public:
  // Empty unless the term is iodata.
  static std::optional<OwnedBytes> of(Context& context, Term iodata);
  // The same in pieces, so that the large binaries in a long list are shared too.
  static std::optional<std::vector<OwnedBytes>> pieces_of(Context& context, Term iodata);
  std::string_view view() const { return buffer_ ? shared_ : copy_; }

private:
  struct Splitter;

  std::string copy_;
  std::shared_ptr<Shared> buffer_;
  std::string_view shared_;
};

}  // namespace clause
