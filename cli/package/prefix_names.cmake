# Gives an archive's internal names a prefix, so that they cannot clash with a user's.
# usage: cmake -DNM=... -DOBJCOPY=... -DARCHIVE=... -P prefix_names.cmake

execute_process(COMMAND ${NM} --extern-only --defined-only --portability ${ARCHIVE}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n[A-Za-z][A-Za-z0-9_]* [TDRB] " names "${listing}")
list(FILTER names EXCLUDE REGEX "^\nspvt_")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "\n([^ ]+) . " "\\1 spvt_internal_\\1\n")
file(WRITE ${ARCHIVE}.names ${names})
execute_process(COMMAND ${OBJCOPY} --redefine-syms=${ARCHIVE}.names ${ARCHIVE}
                COMMAND_ERROR_IS_FATAL ANY)
