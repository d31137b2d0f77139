# Clause's erl, erlc and the rest are links to clause-vm, in a folder of their own that `clause exec` puts on PATH.
# vm/launch/otp_commands.cpp says what each does.

set(clause_commands ${PROJECT_BINARY_DIR}/lib/clause/bin)
file(MAKE_DIRECTORY ${clause_commands})
foreach(command erl erlc escript ct_run dialyzer heart epmd)
  file(CREATE_LINK ../../../bin/clause-vm ${clause_commands}/${command} SYMBOLIC)
endforeach()
install(DIRECTORY ${clause_commands} DESTINATION lib/clause)
