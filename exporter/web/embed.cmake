# Writes OUTPUT, the C++ source behind assets.h, from the files in DIRECTORY.
set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

file(GLOB paths "${DIRECTORY}/*")
foreach(path IN LISTS paths)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path EXTENSION LAST_ONLY extension)
  if(DEFINED type${extension})
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    string(APPEND rows "    {\"${name}\", \"${type${extension}}\", \"${bytes}\"},\n")
  endif()
endforeach()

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
