clause_sources(sources bytecode)
add_library(clause_bytecode STATIC ${sources})
clause_precompile(clause_bytecode)
target_link_libraries(clause_bytecode PRIVATE PkgConfig::zlib PkgConfig::libzstd PkgConfig::libxxhash ${libcrypto_link})
