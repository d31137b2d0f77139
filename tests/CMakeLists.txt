# Unit tests: one Catch2 program for each folder of unit/, so that each links only the part that it tests.
# `unit-tests` builds them all; they are not part of the default build.

find_package(Catch2 2 CONFIG REQUIRED)
add_custom_target(unit-tests)

add_library(clause_scheduler ALIAS clause_vm)
foreach(folder bytecode ports scheduler vm)
  clause_sources(sources tests/unit/${folder})
  if(sources AND TARGET clause_${folder})
    add_executable(unit-${folder} EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(unit-${folder} PRIVATE clause_${folder} Catch2::Catch2WithMain Threads::Threads)
    add_dependencies(unit-tests unit-${folder})
  endif()
endforeach()

target_link_libraries(unit-bytecode PRIVATE clause_ports) # to map files
set_property(SOURCE fuzz/seeds.cpp unit/bytecode/stored_test.cpp
             PROPERTY COMPILE_DEFINITIONS CLAUSE_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")

# The fuzz targets: unit-vm runs them on seeded mutations, and CLAUSE_FUZZ makes a libFuzzer program of each.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*_target*.cpp)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${sources})
add_library(fuzz_seeds OBJECT EXCLUDE_FROM_ALL fuzz/seeds.cpp)
target_link_libraries(unit-vm PRIVATE fuzz_targets fuzz_seeds)
add_executable(fuzz-seeds EXCLUDE_FROM_ALL fuzz/write_seeds.cpp)
target_link_libraries(fuzz-seeds PRIVATE fuzz_seeds clause_stdlib clause_ports)
foreach(target beam cbc external_term packets node_signals match_spec)
  add_library(fuzz_entry_${target} OBJECT EXCLUDE_FROM_ALL fuzz/entry.cpp)
  target_compile_definitions(fuzz_entry_${target} PRIVATE CLAUSE_FUZZ_TARGET=${target})
  if(CLAUSE_FUZZ)
    add_executable(fuzz-${target} $<TARGET_OBJECTS:fuzz_entry_${target}>)
    target_link_libraries(fuzz-${target} PRIVATE fuzz_targets clause_vm -fsanitize=fuzzer)
  endif()
endforeach()
