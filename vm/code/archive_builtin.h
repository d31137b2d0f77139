// vm/code/archive_builtin.h: the row for a builtin that reads the program's file, whose parts are checked at first use.
//
// Threads: any scheduler.
#pragma once

#include "vm/code/library.h"
#include "vm/context/builtin.h"

namespace clause {

template <auto Function>
constexpr Builtin archive_builtin(const char* module, const char* name) {
  Builtin row = builtin<Function>(module, name);
  row.function = [](Context& context, const Term* arguments) {
    try {
      return detail::Adapter<Function>::call(context, arguments);
    } catch (const bytecode::FormatError& error) {
      halt_on_damage(error);
    }
  };
  return row;
}

}  // namespace clause
