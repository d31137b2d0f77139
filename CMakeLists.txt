cmake_minimum_required(VERSION 3.25)
project(Clause VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(CLAUSE_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
option(CLAUSE_FUZZ "Build the fuzz targets with libFuzzer; needs clang" OFF)
if(CLAUSE_FUZZ)
  set(CLAUSE_SANITIZE address,undefined,fuzzer-no-link)
endif()

# The hot code is generated at run time, so -O3 would mostly lengthen the build.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -fno-strict-aliasing)
include_directories(${PROJECT_SOURCE_DIR})
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

find_program(CLAUSE_ERLC erlc REQUIRED DOC "The Erlang compiler, from OTP 25 or later")

# Every source file in a folder belongs to its target, so a new file needs no change here.
function(clause_sources variable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

foreach(folder bytecode ports tools stdlib vm tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(cmake/install.cmake)
