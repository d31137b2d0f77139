// vm/ets/insertion.h: inserting objects in a table: all or none, and no reader sees part of it.
//
// Threads: the scheduler that is running the caller. All that needs no lock is done before one is taken, or after.
#pragma once

#include "vm/ets/access.h"

namespace clause::ets {

// What is done if a key is in the table already.
enum class Existing : uint8_t { replace, refuse };

// Both give the result of ets:insert/2 or insert_new/2. The table accepts the object; the list is not yet checked.
Result insert_object(Context& context, Table& table, Term object, Existing existing);
Result insert_list(Context& context, Table& table, Term list, Existing existing);

}  // namespace clause::ets
