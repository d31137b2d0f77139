clause_sources(sources ports)
add_library(clause_ports STATIC ${sources})
clause_precompile(clause_ports)
target_link_libraries(clause_ports PUBLIC Threads::Threads)
