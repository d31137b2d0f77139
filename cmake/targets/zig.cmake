# For the targets that zig compiles for, through the commands that tools/install-target writes.

include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
set(CMAKE_CXX_COMPILER ${clause_target_root}/usr/bin/c++)
set(CMAKE_AR ${clause_target_root}/usr/bin/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${clause_target_root}/usr/bin/ranlib CACHE FILEPATH "")
set(ENV{PKG_CONFIG_LIBDIR} ${clause_target_root}/usr/lib/pkgconfig)
