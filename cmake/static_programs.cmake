# clause_link_statically(TARGET), for the programs that load no NIF. It does nothing in a build with sanitizers.
#
# The C library has the linker warn that lookups and dlopen need its shared files. These programs look up only through
# what is built in (ports/linux/resolver.cpp) and load nothing, so they link a copy without those notices. The linker's
# own --no-warnings would not do: it also lets undefined symbols pass.
if(clause_can_link_statically)
  set(quiet_libc ${PROJECT_BINARY_DIR}/static-libc/libc.a)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libc.a OUTPUT_VARIABLE libc
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(notices dlopen getaddrinfo gethostby* getservby*)
  list(TRANSFORM notices PREPEND --remove-section=.gnu.warning.)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/static-libc)
  add_custom_command(OUTPUT ${quiet_libc} COMMAND ${CMAKE_OBJCOPY} ${notices} ${libc} ${quiet_libc} DEPENDS ${libc}
                     VERBATIM)
  add_custom_target(static-libc DEPENDS ${quiet_libc})
endif()

function(clause_link_statically target)
  if(clause_can_link_statically)
    add_dependencies(${target} static-libc)
    target_link_options(${target} PRIVATE -static -L${PROJECT_BINARY_DIR}/static-libc)
  endif()
endfunction()
