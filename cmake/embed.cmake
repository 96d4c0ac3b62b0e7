# Builds text files into a target, as a table of base/embedded.h.
#
#   flagfall_embed(TARGET SYMBOL DIRECTORY dir GLOB pattern [EXCLUDE regex])
#
# Rows are sorted by name, which is the path below DIRECTORY. Files whose path matches EXCLUDE are
# left out.

function(flagfall_embed target symbol)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "DIRECTORY;GLOB;EXCLUDE" "")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${arg_DIRECTORY}/${arg_GLOB})
    if(arg_EXCLUDE)
        list(FILTER files EXCLUDE REGEX "${arg_EXCLUDE}")
    endif()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol} -DDIRECTORY=${arg_DIRECTORY}
                "-DFILES=${files}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()

# The command above runs this same file as a script, which writes the C source.
if(CMAKE_SCRIPT_MODE_FILE)
    set(source "#include \"base/embedded.h\"\n\nconst struct embedded ${SYMBOL}[] = {\n")
    foreach(file IN LISTS FILES)
        file(READ ${file} text HEX)
        file(RELATIVE_PATH name ${DIRECTORY} ${file})
        string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
        string(APPEND source "    { \"${name}\", \"${text}\" },\n")
    endforeach()
    file(WRITE ${OUTPUT} "${source}    { 0 },\n};\n")
endif()
