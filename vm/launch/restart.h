// vm/launch/restart.h: init:restart, by executing the VM anew: in the same process, except on Windows.
//
// Threads: the main one, before there is any other; the builtin that restarts runs on any scheduler.
#pragma once

#include <optional>

#include "vm/launch/erl_words.h"

namespace clause {

// The vector must last as long as the VM.
void remember_arguments(char** arguments);

// After a restart, the words as they were gathered the first time, since their sources may have changed.
std::optional<Words> take_restart_words();

}  // namespace clause
