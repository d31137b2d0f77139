# The libraries that Clause links, and how. Static linking saves over a millisecond at every start; the sanitizers'
# runtimes need a dynamic program.

if(CLAUSE_SANITIZE)
  add_compile_options(-fsanitize=${CLAUSE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # This check opens a pipe, and calls a sound object invalid when a test has used up the descriptors.
  add_compile_options(-fno-sanitize=vptr)
  add_link_options(-fsanitize=${CLAUSE_SANITIZE})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_compile_options(-Wno-tsan) # Asio uses fences, which the sanitizer does not model.
    add_link_options(-static-libasan -static-libubsan) # As a shared library, UBSan ignores its option log_path.
  endif()
else()
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  add_compile_options(-fno-pie)
  add_link_options(-static -no-pie)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
foreach(library gmp libpcre2-8 zlib libzstd libcrypto libxxhash)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

# Debian ships no static spdlog or fmt, so both are used as headers.
add_compile_definitions(FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL ASIO_STANDALONE ASIO_NO_DEPRECATED)
