# Options for the builds that only tests use. CMakePresets.json combines them.

set(CLAUSE_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
option(CLAUSE_COVERAGE "Count the lines that run, for gcov" OFF)
option(CLAUSE_PRECOMPILE "Precompile the standard headers: a faster build, which clang-tidy cannot read" OFF)
option(CLAUSE_FUZZ "Build the fuzz targets with libFuzzer; needs clang" OFF)
if(CLAUSE_FUZZ)
  set(CLAUSE_SANITIZE address,undefined,fuzzer-no-link)
  add_compile_options(-Wno-deprecated-declarations) # clang finds one inside GCC 12's std::stable_sort.
endif()

# Instrumentation, or another processor, changes what GCC inlines, and it then warns about paths that cannot be taken.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND (CLAUSE_SANITIZE OR CLAUSE_COVERAGE OR CMAKE_CROSSCOMPILING))
  add_compile_options(-Wno-error)
endif()

# Every build has these two targets, so that clang-tidy knows how to compile their files.
add_library(leak_check_at_exit OBJECT EXCLUDE_FROM_ALL tests/leaks/check_at_exit.cpp)
add_library(coverage_at_exit OBJECT EXCLUDE_FROM_ALL tests/coverage/write_at_exit.cpp)
if(CLAUSE_COVERAGE)
  # What is inlined early is counted as its caller's, and would seem never to have run.
  add_compile_options(--coverage -fprofile-update=atomic -fprofile-exclude-files=^/usr/ -fno-early-inlining)
  link_libraries(--coverage -Wl,--wrap=_exit $<TARGET_OBJECTS:coverage_at_exit>)
endif()
if(CLAUSE_SANITIZE MATCHES address AND NOT CLAUSE_FUZZ)
  link_libraries(-Wl,--wrap=_exit $<TARGET_OBJECTS:leak_check_at_exit>)
endif()

function(clause_precompile target)
  if(CLAUSE_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <deque> <functional> <map>
                              <memory> <mutex> <optional> <span> <string> <thread> <unordered_map> <variant> <vector>)
  endif()
endfunction()
