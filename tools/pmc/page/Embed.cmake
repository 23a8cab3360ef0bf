# Puts this folder's scripts and style into a C file, with the hashes that let a browser use them.
#
#   cmake -DTO=assets.c -P Embed.cmake

# Three hexadecimal digits are two of base 64.
function(base64_of_hash hash result)
    set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
    string(REGEX MATCHALL "..." groups ${hash}00)
    foreach(group ${groups})
        foreach(part "/ 64" "% 64")
            math(EXPR index "0x${group} ${part}")
            string(SUBSTRING ${digits} ${index} 1 digit)
            string(APPEND encoded ${digit})
        endforeach()
    endforeach()
    string(REGEX REPLACE ".$" "=" encoded ${encoded})
    set(${result} ${encoded} PARENT_SCOPE)
endfunction()

function(embed name start)
    file(WRITE ${TO}.part "${start}")
    foreach(path ${ARGN})
        file(READ ${path} text)
        file(APPEND ${TO}.part "${text}")
    endforeach()
    file(SHA256 ${TO}.part hash)
    base64_of_hash(${hash} hash)
    file(READ ${TO}.part bytes HEX)
    file(REMOVE ${TO}.part)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    file(APPEND ${TO} "const unsigned char ${name}[] = {${bytes}0};\n"
        "const char ${name}_hash[] = \"${hash}\";\n")
endfunction()

# The scripts share one scope. Nothing runs until the page has loaded, so their order is free.
file(GLOB scripts ${CMAKE_CURRENT_LIST_DIR}/*.js)
file(WRITE ${TO} "")
embed(page_script "'use strict';\n" ${scripts})
embed(page_style "" ${CMAKE_CURRENT_LIST_DIR}/page.css)
