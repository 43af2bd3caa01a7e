cmake_minimum_required(VERSION 3.22)
project(quern VERSION 0.1.0 LANGUAGES CXX)

option(QUERN_TESTS "Build the tests" OFF)
option(QUERN_FLAC "Build quern-flac, which needs libFLAC, libsndfile and TagLib" ${PROJECT_IS_TOP_LEVEL})
option(QUERN_PYTHON "Build the Python module, which needs nanobind" OFF)
option(QUERN_WERROR "Treat warnings as errors" OFF)
option(QUERN_UNITY "Compile each folder as one file: four times as fast from nothing, but slower after an edit" ON)
option(QUERN_QUICK "Do not optimise the folders that only connect the others" OFF)
set(QUERN_UNOPTIMISED "" CACHE STRING "More folders that QUERN_QUICK does not optimise")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most hot code is generated at run time, so -O3 would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${QUERN_WERROR}>:-Werror>)
# GCC 12 warns wrongly about joining strings (its bug 105651).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# GCC 13 warns wrongly about the buffers inside fmt 9.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-Wno-array-bounds -Wno-stringop-overflow)
endif()

# Names that are private to a file must then differ within its folder.
set(CMAKE_UNITY_BUILD ${QUERN_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_library(ASMJIT asmjit REQUIRED)
find_library(ARGON2 argon2 REQUIRED)
find_library(CRYPT crypt REQUIRED)
find_library(SODIUM sodium REQUIRED)
find_library(GCRYPT gcrypt REQUIRED)
find_library(GMP gmp REQUIRED)
find_library(NETTLE nettle REQUIRED)
find_library(PRIMESIEVE primesieve REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
set(ARCHIVE LibArchive::LibArchive)
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(cmake/lean_libarchive.cmake)
endif()

# What is inside these headers' namespace is also source for GPUs: see src/base/portable.h.
foreach(header keyspace/rule_machine search/rule_plan search/cell_prologue)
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

include(src/keyspace/word_lists.cmake)

add_library(quern_settings INTERFACE)
target_include_directories(quern_settings INTERFACE src include ${PROJECT_BINARY_DIR}/text)
target_compile_definitions(quern_settings INTERFACE ASMJIT_STATIC QUERN_INSIDE QUERN_VERSION="${PROJECT_VERSION}")
target_link_libraries(quern_settings INTERFACE fmt::fmt Threads::Threads ${ASMJIT} ${GCRYPT} ${GMP} ${NETTLE}
                      ${ARGON2} ${CRYPT} ${SODIUM} ${PRIMESIEVE} ${ARCHIVE} ZLIB::ZLIB ${CMAKE_DL_LIBS})
set(QUERN_COMMON_HEADERS <algorithm> <cmath> <deque> <filesystem> <functional> <future> <list> <map> <random> <set> <span>
    <fmt/format.h> <gmpxx.h>)

# Each folder of src is a target. The first of a group precompiles the headers for all of it.
function(quern_add_layers layers optimisation)
  list(GET layers 0 first)
  foreach(layer ${layers})
    file(GLOB sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/(main|mpi_plugin).cpp$")
    add_library(quern_${layer} OBJECT ${sources})
    target_link_libraries(quern_${layer} PRIVATE quern_settings)
    target_compile_options(quern_${layer} PRIVATE ${optimisation} -fno-semantic-interposition)
    set_target_properties(quern_${layer} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    if(layer STREQUAL first)
      target_precompile_headers(quern_${layer} PRIVATE ${QUERN_COMMON_HEADERS})
    else()
      target_precompile_headers(quern_${layer} REUSE_FROM quern_${first})
    endif()
  endforeach()
endfunction()

set(glue gimps bench api cli)  # no time is spent in these
file(GLOB core CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*)
list(REMOVE_ITEM core ${glue})
if(QUERN_QUICK)
  set(optimised ${core})
  list(REMOVE_ITEM optimised ${QUERN_UNOPTIMISED})
  quern_add_layers("${optimised}" -O1)
  quern_add_layers("${glue};${QUERN_UNOPTIMISED}" -O0)
else()  # a parent project with no build type should not get a slow quern
  quern_add_layers("${core}" "$<$<CONFIG:>:-O2>")
  quern_add_layers("${glue}" "$<$<OR:$<CONFIG:>,$<CONFIG:Release>>:-O1>")
endif()

# The linker keeps the first copy of each inline function, so the best optimised come first.
list(TRANSFORM core REPLACE ".+" "$<TARGET_OBJECTS:quern_\\0>" OUTPUT_VARIABLE engine_objects)
list(APPEND engine_objects $<TARGET_OBJECTS:quern_gimps> $<TARGET_OBJECTS:quern_api>)
set(all_objects ${engine_objects} $<TARGET_OBJECTS:quern_bench> $<TARGET_OBJECTS:quern_cli>)

add_executable(quern ${all_objects} src/cli/main.cpp)
target_link_libraries(quern PRIVATE quern_settings)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_library(quern-mpi MODULE src/runner/mpi_plugin.cpp)
  target_include_directories(quern-mpi PRIVATE src)
  target_link_libraries(quern-mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(quern quern-mpi)
endif()

include(cmake/install.cmake)
if(QUERN_FLAC OR QUERN_TESTS)
  add_subdirectory(flac)
endif()

if(QUERN_PYTHON)
  add_subdirectory(python)
endif()

if(QUERN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
