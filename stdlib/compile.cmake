# Compiles, in one run of erlc, the modules that are out of date: starting erlc costs more than most modules do.
# Takes ERLC, SOURCE_FOLDER, OUTPUT_FOLDER and STAMP.

file(GLOB_RECURSE sources RELATIVE ${SOURCE_FOLDER} ${SOURCE_FOLDER}/*.erl)
file(GLOB_RECURSE headers RELATIVE ${SOURCE_FOLDER} ${SOURCE_FOLDER}/*.hrl)
file(MAKE_DIRECTORY ${OUTPUT_FOLDER})
file(TOUCH ${STAMP}.started) # A file that is saved during the run must be newer than the stamp.

set(stale "")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM module)
  foreach(input IN LISTS source headers)
    if(${SOURCE_FOLDER}/${input} IS_NEWER_THAN ${OUTPUT_FOLDER}/${module}.beam)
      list(APPEND stale ${SOURCE_FOLDER}/${source})
      break()
    endif()
  endforeach()
endforeach()

if(stale)
  execute_process(COMMAND ${ERLC} +deterministic -Werror -I ${SOURCE_FOLDER} -o ${OUTPUT_FOLDER} ${stale}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
file(RENAME ${STAMP}.started ${STAMP})
