# The toolchain file for Windows: mingw-w64 as zig has it, with clang, libc++ and the Universal C Runtime. GCC for
# mingw-w64 only emulates thread_local, which makes each use about twelve times as slow.

set(clause_target windows-x86_64)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
