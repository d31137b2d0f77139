// vm/nif/resource_types.h: the types of a library's resources, which a later version of the library can take over.
//
// Threads: any. One lock guards the table of types and their callbacks.
#pragma once

#include <memory>

#include "vm/nif/api.h"

namespace clause::nif {

// A type's callbacks at one moment, with a count on the library that they are in.
class Callbacks : public ErlNifResourceTypeInit {
public:
  Callbacks(const ErlNifResourceTypeInit& functions, Library* owner);
  Callbacks(const Callbacks&) = delete;
  Callbacks& operator=(const Callbacks&) = delete;
  ~Callbacks();

  Library* library() const { return library_; }  // null if there are no callbacks

private:
  Library* library_;
};

// After a library's load or upgrade callback: the types that it opened become its own, or are forgotten.
void settle_resource_types(Library& library, bool load_succeeded);
// For a library whose module has been purged. A type lives on while it has resources.
void withdraw_resource_types(Library& library);

}  // namespace clause::nif

// Counted by the table of types, and by each resource.
// NOLINTNEXTLINE(readability-identifier-naming): erl_nif.h names it
struct enif_resource_type_t final : clause::Shared {
  enif_resource_type_t(clause::Term module_atom, clause::Term name_atom) : module(module_atom), name(name_atom) {}

  std::shared_ptr<const clause::nif::Callbacks> callbacks() const;

  const clause::Term module;
  const clause::Term name;
  // Guarded by the lock.
  const clause::nif::Library* owner = nullptr;
  std::shared_ptr<const clause::nif::Callbacks> current =
      std::make_shared<clause::nif::Callbacks>(ErlNifResourceTypeInit{}, nullptr);
};
