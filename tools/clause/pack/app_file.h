// tools/clause/pack/app_file.h: what the packer needs from an application's .app file.
#pragma once

#include <string>
#include <vector>

namespace clause::pack {

struct AppFile {
  std::string version;
  std::string start_module;
  std::vector<std::string> dependencies;  // `applications` and `included_applications`
  std::vector<std::string> optional_dependencies;
  std::vector<std::string> settings;  // the words in `env` and `mod`, which may name modules
};

// Throws std::runtime_error if the text is not a term of the form {application, Name, [...]}.
AppFile parse_app_file(std::string_view text);

}  // namespace clause::pack
