// tools/clause/golden/languages.cpp: writes a Gleam project, and starts one as `gleam run` does.
#include "tools/clause/golden/languages.h"

#include "tools/clause/support/files.h"

namespace clause::golden {

std::string tool_of(const Case& test) {
  if (test.extension == ".exs") return "elixir";
  return test.extension == ".gleam" ? "gleam" : "";
}

std::string make_gleam_project(const Case& test, const std::string& folder) {
  const fs::path project = fs::path(folder) / "project";
  fs::create_directories(project / "src");
  fs::copy_file(test.program(), project / "src" / (test.module + test.extension));
  const std::string dependencies = read_text(test.folder + "/dependencies.toml").value_or("");
  write_text(project / "gleam.toml", "name = \"golden_case\"\nversion = \"1.0.0\"\n\n[dependencies]\n" + dependencies);
  return project;
}

std::vector<std::string> gleam_on_otp(const Case& test, const std::string& project) {
  std::vector<std::string> words = {"erl", "-noshell"};
  for (const fs::path& package : children_of(project + "/build/dev/erlang")) {
    words.insert(words.end(), {"-pa", package / "ebin"});
  }
  words.insert(words.end(), {"-eval", "'golden_case@@main':run('" + test.module + "')", "-extra"});
  return words;
}

}  // namespace clause::golden
