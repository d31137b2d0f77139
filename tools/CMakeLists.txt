clause_sources(sources tools/clause)
add_executable(clause clause/main.cpp ${sources})
clause_precompile(clause)
# The VM is linked in for its tables of builtins, against which `clause pack` checks a program.
target_link_libraries(clause PRIVATE clause_vm CLI11::CLI11)
clause_link_statically(clause)
set_source_files_properties(clause/main.cpp PROPERTIES COMPILE_DEFINITIONS CLAUSE_VERSION="${PROJECT_VERSION}")

# The launcher is the one Erlang module that `clause` carries.
set(launcher_source ${CMAKE_CURRENT_SOURCE_DIR}/clause/pack/clause_launcher.erl)
set(launcher ${CMAKE_CURRENT_BINARY_DIR}/clause_launcher.beam)
add_custom_command(
  OUTPUT ${launcher}
  COMMAND ${CLAUSE_ERLC} +deterministic -Werror -o ${CMAKE_CURRENT_BINARY_DIR} ${launcher_source}
  DEPENDS ${launcher_source}
  VERBATIM)
clause_embed(clause_launcher ${launcher})
clause_embed(clause_mix_settings ${CMAKE_CURRENT_SOURCE_DIR}/clause/pack/mix_settings.exs)
target_link_libraries(clause PRIVATE clause_launcher clause_mix_settings)

# OTP's libraries, for scripts, and for packing programs where no Erlang is installed, or only an older one.
set(otp_library ${PROJECT_BINARY_DIR}/lib/clause/otp.cbc)
file(REAL_PATH ${CLAUSE_ERLC} erlc)
cmake_path(GET erlc PARENT_PATH otp)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clause)
add_custom_command(
  OUTPUT ${otp_library}
  COMMAND ${CMAKE_COMMAND} -E env --unset=HOME --unset=XDG_CACHE_HOME # A build leaves the user's cache alone.
          $<TARGET_FILE:clause> pack-otp --otp ${otp} -o ${otp_library}
  DEPENDS clause
  COMMENT "Packing OTP's libraries"
  VERBATIM)
add_custom_target(otp-library ALL DEPENDS ${otp_library})
