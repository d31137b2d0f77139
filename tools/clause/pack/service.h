// tools/clause/pack/service.h: says, in an archive's properties, how a program that stays up is to boot.
#pragma once

#include "tools/clause/pack/program.h"

namespace clause::pack {

// `action` holds the flags, if any, for what is to run once the boot script has.
void describe_start(Program& program, const std::string& action);

}  // namespace clause::pack
