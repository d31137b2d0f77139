clause_sources(sources ports)
add_library(clause_ports STATIC ${sources})
clause_precompile(clause_ports)
target_link_libraries(clause_ports PUBLIC Threads::Threads)

# Where the files that all systems share find <socket_api.h>.
if(WIN32)
  target_include_directories(clause_ports PRIVATE windows)
  target_link_libraries(clause_ports PUBLIC ws2_32 mswsock iphlpapi crypt32 winmm api-ms-win-core-synch-l1-2-0)
else()
  target_include_directories(clause_ports PRIVATE posix)
endif()
