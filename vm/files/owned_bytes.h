// vm/files/owned_bytes.h: the bytes of iodata, kept for use after the builtin that was given them has returned.
//
// Threads: any, once made.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "vm/exec/context.h"

namespace clause {

// Takes over one of the caller's counts.
inline std::shared_ptr<Buffer> hold_buffer(Buffer* counted) {
  return {counted, [](Buffer* buffer) { buffer->release(); }};
}

// A large binary is shared, not copied.
class OwnedBytes {
public:
  // Empty unless the term is iodata.
  static std::optional<OwnedBytes> of(Context& context, Term iodata);
  std::string_view view() const { return buffer_ ? shared_ : copy_; }

private:
  std::string copy_;
  std::shared_ptr<Buffer> buffer_;
  std::string_view shared_;
};

}  // namespace clause
