# The libraries that Clause links, and how. Static linking saves over a millisecond at every start. Only the C library
# is linked dynamically into clause-vm, since a static program can load no NIF. The sanitizers' runtimes need a dynamic
# program.

if(CLAUSE_SANITIZE)
  add_compile_options(-fsanitize=${CLAUSE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # This check opens a pipe, and calls a sound object invalid when a test has used up the descriptors.
  add_compile_options(-fno-sanitize=vptr)
  add_link_options(-fsanitize=${CLAUSE_SANITIZE})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    add_compile_options(-Wno-tsan) # Asio uses fences, which the sanitizer does not model.
    add_link_options(-static-libasan -static-libubsan) # As a shared library, UBSan ignores its option log_path.
  endif()
elseif(WIN32 OR APPLE)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
else()
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  add_compile_options(-fno-pie)
  add_link_options(-no-pie -static-libstdc++ -static-libgcc)
  set(clause_can_link_statically TRUE)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
foreach(library gmp zlib libzstd libxxhash)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

option(CLAUSE_CONDA_LIBRARIES "Link the libraries that OTP 29 has, from conda-forge, if micromamba can install them" ON)

# For a library whose release changes what programs see. It comes from that package of conda-forge, or else from the
# system, by its name for pkg-config. Sets NAME_link, and NAME_includes for the few sources that need its headers.
function(clause_paired_library name package version)
  set(status "not tried")
  if(CLAUSE_CONDA_LIBRARIES AND NOT CMAKE_CROSSCOMPILING)
    execute_process(
      COMMAND ${PROJECT_SOURCE_DIR}/tools/install-conda libraries/${package}-${version} ${package}=${version}
      OUTPUT_VARIABLE prefix
      OUTPUT_STRIP_TRAILING_WHITESPACE
      RESULT_VARIABLE status)
  endif()
  if(status EQUAL 0)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prefix}/.complete)
    # Newer compilers push addresses from the global offset table, which GNU ld 2.40 would "relax" into calls.
    set(${name}_link ${prefix}/lib/${name}.a -Wl,--no-relax PARENT_SCOPE)
    set(${name}_includes ${prefix}/include PARENT_SCOPE)
  else()
    pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${name})
    message(NOTICE "Linking the system's ${name} ${${name}_VERSION}, where OTP 29 has ${version}.")
    set(${name}_link PkgConfig::${name} PARENT_SCOPE)
  endif()
endfunction()

clause_paired_library(libpcre2-8 pcre2-static 10.47)
clause_paired_library(libcrypto libopenssl-static 3.6)

# Debian ships no static spdlog or fmt, so both are used as headers.
add_compile_definitions(FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL ASIO_STANDALONE ASIO_NO_DEPRECATED)
if(WIN32)
  add_compile_definitions(PCRE2_STATIC WIN32_LEAN_AND_MEAN NOMINMAX _USE_MATH_DEFINES)
endif()
