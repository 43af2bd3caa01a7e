# A project that takes quern in through FetchContent, for scripts/check-package.sh.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)

function(describe_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  set(${result} "${CMAKE_BUILD_TYPE}|${CMAKE_CXX_FLAGS}|${CMAKE_CXX_FLAGS_RELEASE}|${CMAKE_CXX_STANDARD}|${options}"
      PARENT_SCOPE)
endfunction()

describe_settings(before)
include(FetchContent)
FetchContent_Declare(quern GIT_REPOSITORY ${QUERN_URL} GIT_TAG ${QUERN_TAG})
FetchContent_MakeAvailable(quern)
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "quern changed its parent's settings from ${before} to ${after}")
endif()

add_executable(parent parent.cpp)
target_link_libraries(parent PRIVATE quern::quern)
