# Writes the copyright file that Debian asks for: the project's licence, and then the notices of the fonts
# and libraries that are compiled into the program, as their packages give them.
file(READ ${PROJECT_SOURCE_DIR}/LICENSE copyright)
foreach(package IN ITEMS fonts-inter fonts-jetbrains-mono libimgui-dev python3-glad libcli11-dev libglm-dev
                         libfast-float-dev nlohmann-json3-dev libxxhash-dev proj-data libpugixml-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(READ /usr/share/doc/${package}/copyright notice)
    string(APPEND copyright "\n\n==== Compiled in from ${package} ====\n\n${notice}")
  endif()
endforeach()
file(GLOB fetched_notices ${PROJECT_SOURCE_DIR}/.deps/fast-float/licences/*/*
                          ${PROJECT_SOURCE_DIR}/.deps/code-font/licences/*/*)
foreach(path IN LISTS fetched_notices)
  file(READ ${path} notice)
  string(REGEX REPLACE ".*/licences/" "" name ${path})
  string(APPEND copyright "\n\n==== Compiled in from ${name} ====\n\n${notice}")
endforeach()
string(APPEND copyright "\n\n==== Compiled in from the EPSG Dataset ====\n\nThe names, codes and units of coordinate "
                        "systems are an extract of the EPSG Geodetic Parameter Dataset,\nwhich the International "
                        "Association of Oil & Gas Producers (IOGP) owns, as PROJ distributes it. Its terms of\nuse are "
                        "at https://epsg.org/terms-of-use.html. ESRI's names for them are Esri's, under the Apache "
                        "License 2.0.\n")
if(laz_is_in_checkout)
  string(APPEND copyright "\n\n==== laz-perf, installed with the program ====\n\nThe work of Rapidlasso GmbH, under the Apache "
                          "License 2.0, whose text Debian keeps in /usr/share/common-licenses/Apache-2.0.\n")
endif()
file(WRITE ${PROJECT_BINARY_DIR}/copyright "${copyright}")
