# The toolchain file for Linux on 64-bit Arm: Debian's cross compiler, and its arm64 libraries.

set(clause_target linux-aarch64)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)

list(PREPEND CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${clause_target_root}/usr/include/aarch64-linux-gnu)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${clause_target_root})
set(ENV{PKG_CONFIG_LIBDIR} ${clause_target_root}/usr/lib/aarch64-linux-gnu/pkgconfig)
