// vm/nif/resource_types.cpp: the table of resource types, and the opening of one during a library's load.
//
// Threads: see the header.
#include "vm/nif/resource_types.h"

#include <algorithm>
#include <functional>
#include <mutex>
#include <vector>

#include "vm/nif/library.h"

namespace clause::nif {
namespace {

// A type that the library which is being loaded has opened. It takes effect only if the load succeeds.
struct Opening {
  ErlNifResourceType* type;
  ErlNifResourceTypeInit functions;
  bool is_new;
};

// Never destroyed: other threads may still be running when the program exits.
struct Table {
  std::mutex mutex;
  std::vector<ErlNifResourceType*> types;
  std::vector<Opening> openings;
};
Table& table() {
  static auto* const the_table = new Table;
  return *the_table;
}

bool has_any(const ErlNifResourceTypeInit& functions) {
  return functions.dtor != nullptr || functions.stop != nullptr || functions.down != nullptr ||
         functions.dyncall != nullptr;
}

// A library's structure may be that of an older version, and end after `members` callbacks.
ErlNifResourceTypeInit first_callbacks(const ErlNifResourceTypeInit& given, int members) {
  return {.dtor = members >= 1 ? given.dtor : nullptr,
          .stop = members >= 2 ? given.stop : nullptr,
          .down = members >= 3 ? given.down : nullptr,
          .members = members,
          .dyncall = members >= 4 ? given.dyncall : nullptr};
}

ErlNifResourceType* open_type(ErlNifEnv* environment, const char* name_text, const ErlNifResourceTypeInit& functions,
                              ErlNifResourceFlags flags, ErlNifResourceFlags* tried) {
  if (tried != nullptr) *tried = flags;
  if (environment->library == nullptr || !environment->library->is_loading()) return nullptr;
  const Term module = environment->library->module;
  const Term name = intern(atom_text_of_latin1(name_text));
  const std::lock_guard lock(table().mutex);
  const auto found = std::ranges::find_if(table().types, [&](const ErlNifResourceType* type) {
    return type->module.same_word(module) && type->name.same_word(name);
  });
  const bool is_new = found == table().types.end();
  const ErlNifResourceFlags needed = is_new ? ERL_NIF_RT_CREATE : ERL_NIF_RT_TAKEOVER;
  if ((flags & needed) == 0) return nullptr;
  if (tried != nullptr) *tried = needed;
  ErlNifResourceType* type = is_new ? table().types.emplace_back(new ErlNifResourceType(module, name)) : *found;
  table().openings.push_back({type, functions, is_new});
  return type;
}

// Needs the lock.
void remove_types(const std::function<bool(const ErlNifResourceType&)>& is_unwanted) {
  std::erase_if(table().types, [&](ErlNifResourceType* type) {
    if (!is_unwanted(*type)) return false;
    type->release();
    return true;
  });
}

}  // namespace

Callbacks::Callbacks(const ErlNifResourceTypeInit& functions, Library* owner)
    : ErlNifResourceTypeInit(functions), library_(has_any(functions) ? owner : nullptr) {
  if (library_ != nullptr) library_->retain();
}

Callbacks::~Callbacks() {
  if (library_ != nullptr) library_->release();
}

void settle_resource_types(Library& library, bool load_succeeded) {
  const std::lock_guard lock(table().mutex);
  for (const Opening& opening : std::exchange(table().openings, {})) {
    if (load_succeeded) {
      opening.type->owner = &library;
      opening.type->current = std::make_shared<Callbacks>(opening.functions, &library);
    } else if (opening.is_new) {
      remove_types([&](const ErlNifResourceType& type) { return &type == opening.type; });
    }
  }
}

void withdraw_resource_types(Library& library) {
  const std::lock_guard lock(table().mutex);
  remove_types([&](const ErlNifResourceType& type) { return type.owner == &library; });
}

extern "C" {

ErlNifResourceType* enif_open_resource_type(ErlNifEnv* env, const char* /*module*/, const char* name,
                                            ErlNifResourceDtor* destructor, ErlNifResourceFlags flags,
                                            ErlNifResourceFlags* tried) {
  return open_type(env, name, {.dtor = destructor}, flags, tried);
}

ErlNifResourceType* enif_open_resource_type_x(ErlNifEnv* env, const char* name, const ErlNifResourceTypeInit* functions,
                                              ErlNifResourceFlags flags, ErlNifResourceFlags* tried) {
  return open_type(env, name, first_callbacks(*functions, 3), flags, tried);
}

ErlNifResourceType* enif_init_resource_type(ErlNifEnv* env, const char* name, const ErlNifResourceTypeInit* functions,
                                            ErlNifResourceFlags flags, ErlNifResourceFlags* tried) {
  return open_type(env, name, first_callbacks(*functions, functions->members), flags, tried);
}

}  // extern "C"

}  // namespace clause::nif

std::shared_ptr<const clause::nif::Callbacks> enif_resource_type_t::callbacks() const {
  const std::lock_guard lock(clause::nif::table().mutex);
  return current;
}
