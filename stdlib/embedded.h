// stdlib/embedded.h: the Erlang modules of this folder, compiled and packed by the build. Any thread.
#pragma once

#include "bytecode/bytes.h"

namespace clause {

// The bytes of an Archive that holds only modules.
bytecode::Bytes embedded_library();

}  // namespace clause
