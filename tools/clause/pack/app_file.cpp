// tools/clause/pack/app_file.cpp: picks the properties out of an .app file.
#include "tools/clause/pack/app_file.h"

#include <stdexcept>

#include "tools/clause/pack/term_text.h"

namespace clause::pack {

AppFile parse_app_file(std::string_view text) {
  const TextTerm terms = parse_terms(text);
  if (terms[0][0].text != "application" || terms[0].items.size() != 3) {
    throw std::runtime_error("not a well-formed .app file");
  }
  const TextTerm& properties = terms[0][2];
  AppFile app{.version = properties.value_of("vsn").text,
              .start_module = properties.value_of("mod")[0].text,
              .dependencies = properties.value_of("applications").words(),
              .optional_dependencies = properties.value_of("optional_applications").words(),
              .settings = properties.value_of("env").words()};
  for (std::string& name : properties.value_of("included_applications").words()) {
    app.dependencies.push_back(std::move(name));
  }
  for (std::string& word : properties.value_of("mod").words()) app.settings.push_back(std::move(word));
  return app;
}

}  // namespace clause::pack
