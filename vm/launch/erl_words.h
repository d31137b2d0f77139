// vm/launch/erl_words.h: gathers the words of erl's command line from all the places that they come from.
//
// Threads: the main one, before there is any other.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace clause {

using Words = std::vector<std::string>;

// A mistake in erl's flags. The message names it.
class FlagError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Comments : bool { none, after_hash };

// As in ERL_FLAGS and vm.args: both kinds of quote group words, and outside them a backslash quotes one character.
Words split_quoted(std::string_view text, Comments comments);
// The reverse.
std::string quoted(const Words& words);

// As on an escript's %%! line, where quotes are ordinary characters.
Words split_at_blanks(std::string_view text);

// Puts ERL_AFLAGS before the words, and ERL_FLAGS and ERL_ZFLAGS after them, and reads each -args_file. What follows
// -extra in any of these goes to the end. Throws FlagError.
// -S, which takes the rest of its source too, is followed by the number of its words.
Words gather_words(const Words& given, bool reads_variables);

}  // namespace clause
