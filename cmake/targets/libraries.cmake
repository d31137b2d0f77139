# For the toolchain files beside this one, which set clause_target: looks for libraries only where tools/install-target
# puts that target's.

if(DEFINED ENV{XDG_CACHE_HOME})
  set(clause_target_root $ENV{XDG_CACHE_HOME}/clause/targets/${clause_target})
else()
  set(clause_target_root $ENV{HOME}/.cache/clause/targets/${clause_target})
endif()
if(NOT EXISTS ${clause_target_root})
  message(FATAL_ERROR "The libraries for ${clause_target} are missing; run tools/install-target ${clause_target}")
endif()

set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${clause_target_root}/usr/include)
set(CMAKE_FIND_ROOT_PATH ${clause_target_root})
set(CMAKE_PREFIX_PATH /usr)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(PKG_CONFIG_USE_CMAKE_PREFIX_PATH OFF)
