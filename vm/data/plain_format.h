// vm/data/plain_format.h: what io_lib:format/2 gives for the formats that most text uses.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/context/context.h"

namespace clause {

// The deep list of characters, nested as OTP nests it. It knows these controls, with field widths that leave room:
//   ~n ~~ ~c   without a width
//   ~s ~ts     of text and atoms; ~s only of ASCII
//   ~b ~B ~f   of small integers and of floats
//   ~w ~p      of those, and of atoms that need no quotes; ~p without a width
// For anything else, errors and long texts included, it gives none().
Term format_plainly(Context& context, Term format, Term arguments);

}  // namespace clause
