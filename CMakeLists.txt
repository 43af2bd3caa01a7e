cmake_minimum_required(VERSION 3.22)
project(quern VERSION 0.1.0 LANGUAGES CXX)

option(QUERN_TESTS "Build the tests" OFF)
option(QUERN_WERROR "Treat warnings as errors" OFF)
option(QUERN_UNITY "Compile each folder as one file: four times as fast from nothing, but slower after an edit" ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The hot code is generated at run time, so -O3 would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${QUERN_WERROR}>:-Werror>)
# GCC 12 warns wrongly about joining strings (its bug 105651).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# GCC 13 warns wrongly about the buffers inside fmt 9.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-Wno-array-bounds -Wno-stringop-overflow)
endif()

# Names that are private to a file must then differ within its folder.
function(quern_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${QUERN_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_library(ASMJIT asmjit REQUIRED)
find_library(GCRYPT gcrypt REQUIRED)
find_library(GMP gmp REQUIRED)
find_library(NETTLE nettle REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

# What is inside these headers' namespace is also source for GPUs: see src/base/portable.h.
foreach(header keyspace/rule_machine search/cell_prologue)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${header}.h)
  file(READ src/${header}.h text)
  string(REGEX REPLACE "^.*\nnamespace quern::[a-z]+ {(.*)}  // namespace quern.*$" "\\1" text "${text}")
  file(CONFIGURE OUTPUT text/${header}.inc CONTENT "R\"source(@text@)source\"\n" @ONLY)
endforeach()

file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*/*.cl)
foreach(kernel ${kernels})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${kernel})
  file(READ src/${kernel} text)
  file(CONFIGURE OUTPUT text/${kernel}.inc CONTENT "R\"source(@text@)source\"\n" @ONLY)
endforeach()

file(GLOB engine_sources CONFIGURE_DEPENDS src/*/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX "/src/cli/[^/]*$|/mpi_plugin.cpp$")
add_library(quern_engine STATIC ${engine_sources})
quern_compile_by_folder(quern_engine)
set(QUERN_COMMON_HEADERS <algorithm> <cmath> <deque> <filesystem> <functional> <future> <list> <map> <random> <set> <span>
    <fmt/format.h> <gmpxx.h>)
if(QUERN_UNITY)  # the other kind of build still shows a missing #include
  target_precompile_headers(quern_engine PRIVATE ${QUERN_COMMON_HEADERS})
endif()
target_include_directories(quern_engine PUBLIC src include PRIVATE ${PROJECT_BINARY_DIR}/text)
target_compile_definitions(quern_engine PUBLIC ASMJIT_STATIC QUERN_INSIDE PRIVATE QUERN_VERSION="${PROJECT_VERSION}")
target_link_libraries(quern_engine PUBLIC fmt::fmt Threads::Threads ${ASMJIT} ${GCRYPT} ${GMP} ${NETTLE}
                      LibArchive::LibArchive ZLIB::ZLIB ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main.cpp$")
add_library(quern_cli STATIC ${cli_sources})
quern_compile_by_folder(quern_cli)
target_link_libraries(quern_cli PUBLIC quern_engine)

add_executable(quern src/cli/main.cpp)
target_link_libraries(quern PRIVATE quern_cli)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_library(quern-mpi MODULE src/runner/mpi_plugin.cpp)
  target_include_directories(quern-mpi PRIVATE src)
  target_link_libraries(quern-mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(quern quern-mpi)
endif()

include(cmake/install.cmake)

if(QUERN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
