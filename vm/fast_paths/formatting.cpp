// vm/fast_paths/formatting.cpp: io_lib:format/2, for the formats that plain_format.h knows.
//
// Threads: the one that is running the process.
#include "vm/context/fast_path.h"
#include "vm/data/plain_format.h"

namespace clause {
namespace {

Result format(Context& context, Term format_text, Term arguments) {
  const Term text = format_plainly(context, format_text, arguments);
  return text.is_none() ? decline() : text;
}

constexpr Builtin kFastPaths[] = {builtin<format>("io_lib", "format")};
const FastPathTable table("test_modules_loaded", kFastPaths);

}  // namespace
}  // namespace clause
