# Writes OUTPUT, the C++ source behind assets.h, from the files in DIRECTORY.
#
# Each request costs a slow link a round trip. So the style sheets are served as one, style.css, and
# a page's {modules} become links that let the browser fetch all the scripts side by side.
set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

function(add_asset name content)
  cmake_path(GET name EXTENSION LAST_ONLY extension)
  string(HEX "${content}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  set(rows "${rows}    {\"${name}\", \"${type${extension}}\", \"${bytes}\"},\n" PARENT_SCOPE)
endfunction()

file(GLOB scripts RELATIVE "${DIRECTORY}" "${DIRECTORY}/*.js")
list(REMOVE_ITEM scripts types.js)
foreach(name IN LISTS scripts)
  string(APPEND modules "<link rel=\"modulepreload\" href=\"assets/${name}\">\n")
endforeach()

file(GLOB others RELATIVE "${DIRECTORY}" "${DIRECTORY}/*.html" "${DIRECTORY}/*.svg")
foreach(name IN LISTS scripts others)
  file(READ "${DIRECTORY}/${name}" content)
  string(REPLACE "\n{modules}\n" "\n${modules}" content "${content}")
  add_asset("${name}" "${content}")
endforeach()

file(GLOB sheets "${DIRECTORY}/*.css")
foreach(path IN LISTS sheets)
  file(READ "${path}" content)
  string(APPEND styles "${content}")
endforeach()
add_asset(style.css "${styles}")

file(WRITE "${OUTPUT}" "#include \"exporter/web/assets.h\"

const heartwatch::Asset* heartwatch::FindAsset(std::string_view name) {
  static constexpr Asset kAssets[] = {
${rows}  };
  for (const Asset& asset : kAssets) {
    if (asset.name == name) return &asset;
  }
  return nullptr;
}
")
