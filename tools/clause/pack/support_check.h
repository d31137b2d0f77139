// tools/clause/pack/support_check.h: warns, at pack time, of calls that cannot work on Clause.
#pragma once

#include "tools/clause/pack/library.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

// Looks at those of the modules that are the program's own: whether each loads a NIF, or calls a function of OTP that
// Clause lacks or that is in `left_out`. OTP's and Elixir's modules are not checked, since they all have paths for
// distribution and tracing.
void warn_of_missing_support(const std::vector<std::string>& modules, const Program& program, Library& library,
                             const Library& left_out);

}  // namespace clause::pack
