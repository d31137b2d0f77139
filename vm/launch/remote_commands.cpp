// vm/launch/remote_commands.cpp: takes a service's name, cookie and carrier from its flags, and picks the client.
#include "vm/launch/remote_commands.h"

#include <algorithm>
#include <random>

namespace clause {
namespace {

// The flags that both ends of a connection must agree on.
constexpr std::string_view kSharedFlags[] = {"setcookie", "proto_dist",       "epmd_module",
                                             "epmd_port", "no_epmd",          "erl_epmd_port",
                                             "path",      "ssl_dist_optfile", "ssl_dist_opt"};

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words client_for(const std::string& node, const Words& arguments, bool is_elixir) {
  const std::string& command = arguments[0];
  const bool wants_shell = command == "remote" || command == "remote_console" || command == "remsh";
  if (wants_shell && !is_elixir) return {"-remsh", node};
  if (wants_shell) return {"-noshell", "-user", "elixir", "-extra", "--no-halt", "+iex", "--remsh", node};
  if (is_elixir && command == "rpc") {
    if (arguments.size() != 2) throw FlagError("rpc needs one expression");
    return {"-noshell", "-s", "elixir", "start_cli", "-extra", "--rpc-eval", node, arguments[1]};
  }
  Words words = {"-noinput", "-s", "clause_remote", "-extra", node};
  append(words, arguments);
  return words;
}

}  // namespace

Words words_of_remote_command(const ErlCommand& service, const Words& arguments, bool is_elixir) {
  const std::string kind = service.has("sname") ? "sname" : "name";
  if (!service.has(kind)) {
    throw FlagError(arguments[0] + " needs a service that is a node. Start it, and give this command, with " +
                    (is_elixir ? "RELEASE_COOKIE set" : "-sname or -name in vm.args or ERL_FLAGS"));
  }
  const std::string node = service.values_of(kind)[0];
  const std::string own_name = "remote" + std::to_string(std::random_device()()) + '-' + node;
  Words words = {'-' + kind, own_name, "-hidden", "-dist_listen", "false", "-boot", "$ROOT/no_dot_erlang"};
  for (const Flag& flag : service.flags) {
    if (std::ranges::count(kSharedFlags, flag.name) == 0) continue;
    words.push_back('-' + flag.name);
    append(words, flag.values);
  }
  for (const auto& [name, value] : service.variables) append(words, {"-env", name, value});
  append(words, client_for(node, arguments, is_elixir));
  return words;
}

}  // namespace clause
