// vm/code/code_files.h: the files that code is loaded from. They lie on a disk, or inside a zip archive that counts as
// a folder: an .ez file, or the escript that OTP's module escript is running. With a boot server, they all lie there.
//
// Threads: any. These calls block, as the first touch of a mapped file does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clause {

// If set, before the first process starts, this is shown each name that the program or the code path looks at.
inline void (*file_name_observer)(const std::string& name) = nullptr;

// Gives nothing unless the path leads to a regular file that can be read.
std::optional<std::vector<uint8_t>> read_code_file(const std::string& path);
bool is_code_file(const std::string& path);
bool is_code_folder(const std::string& path);
// Sorted. Gives nothing if there is no such folder.
std::optional<std::vector<std::string>> list_code_folder(const std::string& path);

// As filename:absname/1 gives it.
std::string absolute_name(const std::string& path);

// From now on the path is a folder with the archive's contents. Throws bytecode::FormatError.
void mount_archive(const std::string& path, std::vector<uint8_t> zip);
void unmount_archives();

}  // namespace clause
