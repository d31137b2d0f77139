# An object library, so that the linker keeps the files of builtins, which nothing refers to.
clause_sources(sources vm)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_package(asmjit CONFIG REQUIRED)
  set(assembler asmjit::asmjit)
else()
  list(FILTER sources EXCLUDE REGEX "/jit/x86/")
endif()
add_library(clause_vm OBJECT ${sources})
clause_precompile(clause_vm)
set_property(SOURCE system/figure_builtins.cpp PROPERTY COMPILE_DEFINITIONS CLAUSE_VERSION="${PROJECT_VERSION}")
clause_sources(regex_sources vm/regex)
set_property(SOURCE ${regex_sources} PROPERTY INCLUDE_DIRECTORIES ${libpcre2-8_includes})
clause_sources(crypto_sources vm/crypto)
set_property(SOURCE ${crypto_sources} PROPERTY INCLUDE_DIRECTORIES ${libcrypto_includes})
set_property(SOURCE ${crypto_sources} PROPERTY COMPILE_DEFINITIONS OPENSSL_SUPPRESS_DEPRECATED)
if(CLAUSE_SANITIZE)
  set_property(SOURCE memory/memory_limit.cpp PROPERTY COMPILE_DEFINITIONS CLAUSE_SANITIZED)
endif()
target_link_libraries(
  clause_vm
  PUBLIC clause_bytecode
         clause_ports
         clause_stdlib
         ${assembler}
         PkgConfig::gmp
         ${libpcre2-8_link}
         PkgConfig::zlib
         PkgConfig::libzstd
         ${libcrypto_link}
         PkgConfig::libxxhash
         Threads::Threads)

add_executable(clause-vm main.cpp)
target_link_libraries(clause-vm PRIVATE clause_vm CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS CLAUSE_VERSION="${PROJECT_VERSION}")
