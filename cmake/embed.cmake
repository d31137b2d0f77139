# clause_embed(NAME FILE) makes a library NAME that holds a generated file as read-only data, between the C symbols
# NAME_begin and NAME_end.
function(clause_embed name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  if(APPLE)
    set(section __TEXT,__const)
    set(symbol _${name})
  elseif(WIN32)
    set(section ".rdata,\"dr\"")
    set(symbol ${name})
  else()
    set(section .rodata)
    set(symbol ${name})
  endif()
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
asm(R"(
  .section @section@
  .globl @symbol@_begin, @symbol@_end
  .balign 16
@symbol@_begin:
  .incbin "@file@"
@symbol@_end:
  .text
)");
]])
  add_library(${name} STATIC ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  # A compiler cache cannot see what .incbin reads.
  set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
endfunction()
