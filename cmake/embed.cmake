# clause_embed(NAME FILE) makes a library NAME that holds a generated file as read-only data, between the C symbols
# NAME_begin and NAME_end.
function(clause_embed name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
asm(R"(
  .pushsection .rodata
  .globl @name@_begin, @name@_end
  .balign 16
@name@_begin:
  .incbin "@file@"
@name@_end:
  .popsection
)");
]])
  add_library(${name} STATIC ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  # A compiler cache cannot see what .incbin reads.
  set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
endfunction()
