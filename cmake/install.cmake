# What `cmake --install` and `cpack` deliver. The programs find each other and OTP's libraries from their own paths, so
# the folders within the prefix are fixed and the prefix itself is free.

install(TARGETS clause clause-vm DESTINATION bin)
install(TARGETS clause-vm-static DESTINATION lib/clause)
install(FILES ${PROJECT_BINARY_DIR}/lib/clause/otp.cbc DESTINATION lib/clause)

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

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME clause)
set(CPACK_PACKAGE_CONTACT "The Clause authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "virtual machine for Erlang, Elixir and Gleam")
set(CPACK_PACKAGE_DESCRIPTION "Runs scripts and packed programs with no installation of Erlang/OTP.")
string(TOLOWER clause-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
set(CPACK_DEBIAN_PACKAGE_SECTION interpreters)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
