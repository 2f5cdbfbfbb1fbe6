# Makes C++ headers from the data files of the library. This happens while CMake configures, so that editors and
# clang-tidy find the headers before anything is built. CMake runs again when one of the files changes.

function(inferdiag_read_data_file out path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# The HTML page's style and script, and their hashes for its Content-Security-Policy.
function(inferdiag_embed_page_files folder header)
  inferdiag_read_data_file(style ${folder}/page.css)
  inferdiag_read_data_file(script ${folder}/page.js)
  foreach(part style script)
    string(SHA256 hash "\n${${part}}")
    string(REGEX REPLACE ".." "\\\\x\\0" ${part}_hash ${hash}) # The bytes, as C++ escapes.
  endforeach()
  file(CONFIGURE OUTPUT ${header} @ONLY CONTENT [[
// Generated from page.css and page.js.
#pragma once
#include "render/html/markup.h"
namespace inferdiag::core::render {
inline constexpr Literal kStyle = R"css(
@style@)css";
inline constexpr Literal kScript = R"js(
@script@)js";
inline constexpr Literal kStyleSha256 = "@style_hash@";
inline constexpr Literal kScriptSha256 = "@script_hash@";
}
]])
endfunction()

# Sets `out` to the numbers of the members or items in a JSON object or list.
function(inferdiag_json_indexes out json)
  string(JSON count LENGTH "${json}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    list(APPEND numbers ${index})
  endforeach()
  set(${out} ${numbers} PARENT_SCOPE)
endfunction()

# Sets `out` to the C++ for one message, or for a list of messages.
function(inferdiag_message_code out name json)
  string(JSON type TYPE "${json}")
  if(type STREQUAL ARRAY)
    inferdiag_json_indexes(indexes "${json}")
    set(items "")
    foreach(index ${indexes})
      string(JSON item GET "${json}" ${index})
      inferdiag_message_code(code ${name} "${item}")
      string(APPEND items "\n    ${code},")
    endforeach()
    set(${out} "std::array{${items}}" PARENT_SCOPE)
    return()
  endif()
  foreach(language en zh)
    string(JSON ${language} GET "${json}" ${language})
    string(REGEX MATCHALL "{}" ${language}_marks "${${language}}")
  endforeach()
  if(NOT en_marks STREQUAL zh_marks)
    message(FATAL_ERROR "${stem}.json: ${name} needs as many {} in Chinese as in English")
  endif()
  set(${out} "Message{R\"text(${en})text\", R\"text(${zh})text\"}" PARENT_SCOPE)
endfunction()

# A constant for each message, in a namespace that has the file's name. The file's groups are only for its readers.
function(inferdiag_embed_messages path header)
  get_filename_component(stem ${path} NAME_WE)
  inferdiag_read_data_file(groups ${path})
  inferdiag_json_indexes(group_indexes "${groups}")
  set(constants "")
  foreach(group_index ${group_indexes})
    string(JSON title MEMBER "${groups}" ${group_index})
    string(JSON group GET "${groups}" "${title}")
    inferdiag_json_indexes(indexes "${group}")
    foreach(index ${indexes})
      string(JSON name MEMBER "${group}" ${index})
      string(JSON json GET "${group}" ${name})
      inferdiag_message_code(code ${name} "${json}")
      string(APPEND constants "inline constexpr auto ${name} = ${code};\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${header} @ONLY CONTENT [[
// Generated from @stem@.json.
#pragma once
#include <array>
#include "base/language.h"
namespace inferdiag::core::@stem@ {
@constants@}
]])
endfunction()
