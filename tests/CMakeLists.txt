# Unit tests: one Catch2 program for each folder of unit/, so that each links only the part that it tests.
# `unit-tests` builds them all; they are not part of the default build.

find_package(Catch2 2 CONFIG REQUIRED)
add_custom_target(unit-tests)

foreach(folder bytecode ports vm)
  clause_sources(sources tests/unit/${folder})
  if(sources AND TARGET clause_${folder})
    add_executable(unit-${folder} EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(unit-${folder} PRIVATE clause_${folder} Catch2::Catch2WithMain Threads::Threads)
    add_dependencies(unit-tests unit-${folder})
  endif()
endforeach()
