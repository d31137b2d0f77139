# An object library, so that the linker keeps the files of builtins, which nothing refers to.
clause_sources(sources vm)
find_package(asmjit CONFIG REQUIRED)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(FILTER sources EXCLUDE REGEX "/jit/aarch64/")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  list(FILTER sources EXCLUDE REGEX "/jit/x86/")
else()
  list(FILTER sources EXCLUDE REGEX "/jit/(aarch64|emit|x86)/")
endif()
add_library(clause_vm OBJECT ${sources})
clause_precompile(clause_vm)
set_property(SOURCE builtins/figure_builtins.cpp PROPERTY COMPILE_DEFINITIONS CLAUSE_VERSION="${PROJECT_VERSION}")
clause_sources(regex_sources vm/regex)
set_property(SOURCE ${regex_sources} PROPERTY INCLUDE_DIRECTORIES ${libpcre2-8_includes})
clause_sources(crypto_sources vm/crypto)
set_property(SOURCE ${crypto_sources} PROPERTY INCLUDE_DIRECTORIES ${libcrypto_includes})
set_property(SOURCE ${crypto_sources} PROPERTY COMPILE_DEFINITIONS OPENSSL_SUPPRESS_DEPRECATED)
cmake_path(REPLACE_FILENAME CLAUSE_ERLC erl OUTPUT_VARIABLE erl)
execute_process(COMMAND ${erl} -noshell -eval "io:put_chars(code:root_dir()), halt()."
                OUTPUT_VARIABLE otp_root COMMAND_ERROR_IS_FATAL ANY)
clause_sources(nif_sources vm/nif)
set(nif_headers ${otp_root}/usr/include)
if(WIN32)
  # The headers are the same on every system, but for the size of a long.
  file(GLOB headers ${nif_headers}/erl_*nif*.h)
  set(nif_headers ${PROJECT_BINARY_DIR}/include)
  file(COPY ${headers} ${PROJECT_SOURCE_DIR}/vm/support/windows/erl_int_sizes_config.h DESTINATION ${nif_headers})
  list(APPEND nif_sources support/windows/nif_table.cpp)
  set_property(SOURCE ${nif_sources} PROPERTY COMPILE_DEFINITIONS STATIC_ERLANG_NIF)
endif()
set_property(SOURCE ${nif_sources} PROPERTY COMPILE_OPTIONS -isystem ${nif_headers})
if(CLAUSE_SANITIZE)
  set_property(SOURCE memory/memory_limit.cpp PROPERTY COMPILE_DEFINITIONS CLAUSE_SANITIZED)
endif()
target_link_libraries(
  clause_vm
  PUBLIC clause_bytecode
         clause_ports
         clause_stdlib
         asmjit::asmjit
         PkgConfig::gmp
         ${libpcre2-8_link}
         PkgConfig::zlib
         PkgConfig::libzstd
         ${libcrypto_link}
         PkgConfig::libxxhash
         Threads::Threads)

add_library(clause_main OBJECT main.cpp)
target_link_libraries(clause_main PRIVATE clause_vm CLI11::CLI11)

add_executable(clause-vm)
target_link_libraries(clause-vm PRIVATE clause_main clause_vm)
if(WIN32)
  set(manifest ${CMAKE_CURRENT_BINARY_DIR}/manifest.obj)
  add_custom_command(
    OUTPUT ${manifest}
    COMMAND x86_64-w64-mingw32-windres --preprocessor=cat -O coff clause-vm.rc ${manifest}
    DEPENDS support/windows/clause-vm.rc support/windows/clause-vm.manifest
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/support/windows
    VERBATIM)
  target_sources(clause-vm PRIVATE ${manifest})
  target_link_options(clause-vm PRIVATE -Wl,--stack,8388608)
elseif(APPLE)
  target_link_options(clause-vm PRIVATE -rdynamic) # for NIFs
else()
  target_link_options(clause-vm PRIVATE -Wl,--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/nif/exported_symbols.txt)

  # What `clause pack --standalone` puts in front of a program that has no NIFs.
  add_executable(clause-vm-static)
  target_link_libraries(clause-vm-static PRIVATE clause_main clause_vm)
  clause_link_statically(clause-vm-static)
  set_target_properties(clause-vm-static PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clause)
endif()
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS CLAUSE_VERSION="${PROJECT_VERSION}")
# Terms are mostly read just after they were written a word at a time, and a wider load would wait for those stores.
foreach(folder data ets memory builtins fast_paths)
  clause_sources(term_sources vm/${folder})
  set_property(SOURCE ${term_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
endforeach()
if(APPLE)
  # GMP's limb is then the same type as uint64_t, and not only the same size.
  clause_sources(limb_sources vm/data)
  set_property(SOURCE ${limb_sources} APPEND PROPERTY COMPILE_DEFINITIONS _LONG_LONG_LIMB)
endif()
