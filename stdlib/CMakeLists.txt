# Compiles the Erlang modules, packs them, and makes the result part of the target clause_stdlib.

add_library(clause_stdlib STATIC embedded.cpp)
target_link_libraries(clause_stdlib PUBLIC clause_bytecode PRIVATE clause_library)

# The result is the same for every system, and the packer has to run on this one.
if(CMAKE_CROSSCOMPILING)
  clause_embed(clause_library ${PROJECT_SOURCE_DIR}/build/stdlib/library.cbc)
  return()
endif()

file(GLOB_RECURSE modules CONFIGURE_DEPENDS *.erl)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.hrl)
set(ebin ${CMAKE_CURRENT_BINARY_DIR}/ebin)
set(stamp ${CMAKE_CURRENT_BINARY_DIR}/compiled.stamp)
set(library ${CMAKE_CURRENT_BINARY_DIR}/library.cbc)

set(beams "")
foreach(source IN LISTS modules)
  cmake_path(GET source STEM module)
  list(APPEND beams ${ebin}/${module}.beam)
endforeach()

add_custom_command(
  OUTPUT ${stamp}
  COMMAND ${CMAKE_COMMAND} -DERLC=${CLAUSE_ERLC} -DSOURCE_FOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT_FOLDER=${ebin}
          -DSTAMP=${stamp} -P ${CMAKE_CURRENT_SOURCE_DIR}/compile.cmake
  DEPENDS ${modules} ${headers} compile.cmake
  COMMENT "Compiling stdlib/"
  VERBATIM)

add_executable(pack-library pack_library.cpp)
target_link_libraries(pack-library PRIVATE clause_bytecode clause_ports)
set_target_properties(pack-library PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_command(
  OUTPUT ${library}
  COMMAND pack-library ${library} ${beams}
  DEPENDS pack-library ${stamp}
  COMMENT "Packing stdlib/"
  VERBATIM)

clause_embed(clause_library ${library})
