// ports/portable/affinity.cpp: for the systems on which no thread is bound.
#include "ports/affinity.h"

namespace clause::ports {

std::vector<uint32_t> allowed_processors() { return {}; }

int64_t this_thread_id() { return 0; }

bool bind_thread(int64_t /*thread_id*/, std::optional<uint32_t> /*processor*/) { return false; }

void shed_inherited_binding() {}

}  // namespace clause::ports
