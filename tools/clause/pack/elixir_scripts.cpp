// tools/clause/pack/elixir_scripts.cpp: packs Elixir scripts as source, since compiling one runs it.
#include <regex>

#include "tools/clause/pack/program.h"

namespace clause::pack {

// Other scripts keep their places in relation to the first, which is the one that starts.
void Program::add_elixir_script(const fs::path& path) {
  const fs::path whole = fs::absolute(path).lexically_normal();
  if (elixir_script.empty()) script_folder_ = whole.parent_path();
  const std::string packed = ("scripts/main" / whole.lexically_relative(script_folder_)).lexically_normal();
  if (packed.starts_with("../")) throw std::runtime_error(path.string() + ": too far from the first script's folder");
  if (loose.files.contains(packed)) return;
  if (elixir_script.empty()) {
    elixir_script = packed;
    loose.files[packed] = {storage_.read(path), false};
    note_names_in(bytecode::as_text(loose.files[packed].contents));
  } else if (!add_settings(path, packed)) {
    return;
  }
  named.insert({"elixir", "logger", "Elixir.Kernel.CLI"});

  const std::string_view text = bytecode::as_text(loose.files[packed].contents);
  if (text.find("Mix.install") != std::string_view::npos) {
    warn(path.string() + " calls Mix.install, which builds its packages when it runs; pack a mix project instead");
  }
  const std::regex loads(R"re(Code\.(?:require|eval|compile)_file[( ]"([^"#/][^"#]{0,255})", ?__DIR__)re");
  for (std::cregex_iterator match(text.begin(), text.end(), loads); match != std::cregex_iterator(); ++match) {
    add_elixir_script(path.parent_path() / match->str(1));
  }
}

}  // namespace clause::pack
