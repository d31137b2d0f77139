# The toolchain file for macOS on Apple's processors.

set(clause_target macos-aarch64)
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "CMake asks for one, and no library is built that would need it")
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
