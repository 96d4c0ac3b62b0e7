# Builds text files into a target, as a table of base/embedded.h.
#
#   flagfall_embed(TARGET SYMBOL DIRECTORY dir GLOB pattern [EXCLUDE regex] [PRELUDE file])
#
# Rows are sorted by name, which is the path below DIRECTORY. Files whose path matches EXCLUDE are
# left out. PRELUDE goes before every text in its own folder, but after a first line that begins with #!.

function(flagfall_embed target symbol)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "DIRECTORY;GLOB;EXCLUDE;PRELUDE" "")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${arg_DIRECTORY}/${arg_GLOB})
    if(arg_EXCLUDE)
        list(FILTER files EXCLUDE REGEX "${arg_EXCLUDE}")
    endif()
    list(REMOVE_ITEM files "${arg_PRELUDE}")
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol} -DDIRECTORY=${arg_DIRECTORY}
                "-DFILES=${files}" -DPRELUDE=${arg_PRELUDE} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${files} ${arg_PRELUDE} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()

# The command above runs this same file as a script, which writes the C source.
if(CMAKE_SCRIPT_MODE_FILE)
    if(PRELUDE)
        file(READ ${PRELUDE} prelude HEX)
        get_filename_component(prelude_folder ${PRELUDE} DIRECTORY)
    endif()
    set(source "#include \"base/embedded.h\"\n\nconst struct embedded ${SYMBOL}[] = {\n")
    foreach(file IN LISTS FILES)
        file(READ ${file} text HEX)
        file(RELATIVE_PATH name ${DIRECTORY} ${file})
        get_filename_component(folder ${file} DIRECTORY)
        if(folder STREQUAL prelude_folder)
            file(STRINGS ${file} first_line LIMIT_COUNT 1)
            set(head_digits 0)
            if(first_line MATCHES "^#!")
                string(LENGTH "${first_line}\n" head_bytes)
                math(EXPR head_digits "2 * ${head_bytes}")
            endif()
            string(SUBSTRING ${text} 0 ${head_digits} head)
            string(SUBSTRING ${text} ${head_digits} -1 rest)
            set(text ${head}${prelude}${rest})
        endif()
        string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
        string(APPEND source "    { \"${name}\", \"${text}\" },\n")
    endforeach()
    file(WRITE ${OUTPUT} "${source}    { 0 },\n};\n")
endif()
