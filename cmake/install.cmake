# What `cmake --install` and `cpack` deliver. The programs find each other and OTP's libraries from their own paths, so
# the folders within the prefix are fixed and the prefix itself is free.

install(TARGETS clause-vm DESTINATION bin COMPONENT vm)
if(TARGET clause-vm-static)
  install(TARGETS clause-vm-static DESTINATION lib/clause COMPONENT vm)
endif()
if(CMAKE_CROSSCOMPILING)
  # OTP's libraries are the same for every system. With the link, scripts also run from the build folder.
  set(otp_library ${PROJECT_SOURCE_DIR}/build/lib/clause/otp.cbc)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clause)
  file(CREATE_LINK ${otp_library} ${PROJECT_BINARY_DIR}/lib/clause/otp.cbc SYMBOLIC)
else()
  set(otp_library ${PROJECT_BINARY_DIR}/lib/clause/otp.cbc)
  install(TARGETS clause DESTINATION bin)
  # The VMs that tools/cross has built, for `clause pack --target`.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/clause/targets DESTINATION lib/clause USE_SOURCE_PERMISSIONS OPTIONAL)
endif()
install(FILES ${otp_library} DESTINATION lib/clause)

set(documents share/doc/clause)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})

# The notices of what is linked in (see docs/licences.md), as the build machine's packages give them.
if(EXISTS /etc/debian_version)
  foreach(package libasio-dev libasmjit-dev libc6-dev libcli11-dev libfmt-dev libgmp-dev
                  libpcre2-dev libspdlog-dev libssl-dev libstdc++6 libxxhash-dev libzstd-dev
                  zlib1g-dev)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    string(REGEX REPLACE "-dev$" "" name ${package})
    # Container images often leave /usr/share/doc out.
    if(EXISTS ${notice})
      install(FILES ${notice} DESTINATION ${documents}/licences RENAME ${name})
    else()
      install(CODE "message(WARNING \"The licence notice of ${package} is missing: ${notice}\")")
    endif()
  endforeach()
  foreach(text GPL-2 GPL-3 LGPL-2.1 LGPL-3)
    install(FILES /usr/share/common-licenses/${text} DESTINATION ${documents}/licences)
  endforeach()
endif()

if(WIN32 OR APPLE)
  # What zig links in: its start-up code and C++ library.
  file(GLOB notices ${clause_target_root}/usr/share/doc/zig/*)
  install(FILES ${notices} DESTINATION ${documents}/licences)
endif()

if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(CMAKE_CROSSCOMPILING)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR TGZ DEB)
endif()
set(CPACK_PACKAGE_NAME clause)
set(CPACK_PACKAGE_CONTACT "The Clause authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "virtual machine for Erlang, Elixir and Gleam")
set(CPACK_PACKAGE_DESCRIPTION "Runs scripts and packed programs with no installation of Erlang/OTP.")
if(NOT CMAKE_CROSSCOMPILING)
  set(clause_target linux-${CMAKE_SYSTEM_PROCESSOR})
endif()
set(CPACK_PACKAGE_FILE_NAME clause-${PROJECT_VERSION}-${clause_target})
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # zig links without symbols
  set(CPACK_STRIP_FILES ON)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
set(CPACK_DEBIAN_PACKAGE_SECTION interpreters)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
