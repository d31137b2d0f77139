cmake_minimum_required(VERSION 3.25)
project(Clause VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The hot code is generated at run time, so -O3 would mostly lengthen the build.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -fno-strict-aliasing)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Results must be the same on every processor: each float operation rounds, and char has one range.
  add_compile_options(-ffp-contract=off -fsigned-char)
endif()
if(WIN32)
  add_compile_options(-fsized-deallocation) # clang leaves this part of C++ out for mingw-w64.
endif()
include_directories(${PROJECT_SOURCE_DIR})
include(cmake/checked_builds.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/static_programs.cmake)
include(cmake/systems.cmake)

find_program(CLAUSE_ERLC erlc REQUIRED DOC "The Erlang compiler, from OTP 25 or later")

add_subdirectory(bytecode)
add_subdirectory(ports)
add_subdirectory(stdlib)
add_subdirectory(vm)

# A cross build makes only clause-vm: a packed file runs on every system, wherever it was packed.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(tools)
  add_subdirectory(tests)
  include(cmake/commands.cmake)
endif()
include(cmake/install.cmake)
