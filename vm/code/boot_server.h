// vm/code/boot_server.h: the files of another node, for erl's flag `-loader inet`.
//
// Threads: any, after use_boot_server(), which comes before the first process. Requests take turns, and block.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vm/memory/heap.h"
#include "vm/term/atoms.h"

namespace clause {

// Throws std::invalid_argument, whose text is a host that is no IPv4 address.
void use_boot_server(std::span<const std::string> hosts, std::string erts_version);
bool has_boot_server();

// A request of erl_boot_server's, such as {list_dir, Name}. Gives {ok, Value} or {error, Reason}.
Term ask_boot_server(Heap& heap, Term request);

// What vm/code/code_files.h needs of it. The server looks into archives.
std::optional<std::vector<uint8_t>> read_remote_file(const std::string& path);
std::optional<std::vector<std::string>> list_remote_folder(const std::string& path);
// Whether the field `type` of its #file_info{} is that atom.
bool has_remote_type(const std::string& path, Term type);

}  // namespace clause
