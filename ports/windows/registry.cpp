// ports/windows/registry.cpp: lists one key of the registry.
//
// Threads: any.
#include "ports/registry.h"

#include <cstring>
#include <memory>

#include "ports/windows/calls.h"

namespace clause::ports {
namespace {

constexpr DWORD kLongestName = 16'384;

HKEY root_named(std::string_view name) {
  if (name == "hkey_classes_root") return HKEY_CLASSES_ROOT;
  if (name == "hkey_current_user") return HKEY_CURRENT_USER;
  if (name == "hkey_local_machine") return HKEY_LOCAL_MACHINE;
  if (name == "hkey_users") return HKEY_USERS;
  return name == "hkey_current_config" ? HKEY_CURRENT_CONFIG : nullptr;
}

decltype(RegistryKey::Value::data) decode(DWORD type, const std::string& bytes) {
  if (uint32_t number = 0; type == REG_DWORD && bytes.size() == sizeof number) {
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }
  if (type != REG_SZ && type != REG_EXPAND_SZ) return RegistryKey::Bytes{bytes};
  std::wstring text(bytes.size() / sizeof(wchar_t), L'\0');
  std::memcpy(text.data(), bytes.data(), text.size() * sizeof(wchar_t));
  return RegistryKey::Text{windows::narrow(text.substr(0, text.find(L'\0')))};
}

LSTATUS list_sub_keys(HKEY handle, std::vector<std::string>& names) {
  std::wstring name(kLongestName, L'\0');
  for (DWORD index = 0;; ++index) {
    DWORD size = kLongestName;
    const LSTATUS status = RegEnumKeyExW(handle, index, name.data(), &size, nullptr, nullptr, nullptr, nullptr);
    if (status != ERROR_SUCCESS) return status;
    names.push_back(windows::narrow({name.data(), size}));
  }
}

LSTATUS list_values(HKEY handle, std::vector<RegistryKey::Value>& values) {
  std::wstring name(kLongestName, L'\0');
  std::string bytes(256, '\0');
  for (;;) {
    DWORD name_size = kLongestName, type = 0;
    auto size = static_cast<DWORD>(bytes.size());
    const LSTATUS status = RegEnumValueW(handle, static_cast<DWORD>(values.size()), name.data(), &name_size, nullptr,
                                         &type, reinterpret_cast<BYTE*>(bytes.data()), &size);
    if (status == ERROR_SUCCESS) {
      values.push_back({windows::narrow({name.data(), name_size}), decode(type, bytes.substr(0, size))});
    } else if (status == ERROR_MORE_DATA && size > bytes.size()) {
      bytes.resize(size);
    } else {
      return status;
    }
  }
}

}  // namespace

int read_registry_key(const std::string& root, const std::string& path, RegistryKey& key) {
  const HKEY start = root_named(root);
  if (start == nullptr) return ENOENT;
  HKEY handle = nullptr;
  LSTATUS status = RegOpenKeyExW(start, windows::wide(path).c_str(), 0, KEY_READ, &handle);
  if (status != ERROR_SUCCESS) return windows::error_from(static_cast<DWORD>(status));
  const std::unique_ptr<std::remove_pointer_t<HKEY>, decltype(&RegCloseKey)> owner(handle, RegCloseKey);
  status = list_sub_keys(handle, key.sub_keys);
  if (status == ERROR_NO_MORE_ITEMS) status = list_values(handle, key.values);
  return status == ERROR_NO_MORE_ITEMS ? 0 : windows::error_from(static_cast<DWORD>(status));
}

}  // namespace clause::ports
