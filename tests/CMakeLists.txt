# One test program for each folder here, which is named after the layer that it tests.
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(GMPXX gmpxx REQUIRED)  # prints big integers in failure messages
include(GoogleTest)

add_compile_options(-O0)  # optimising the tests' own code would not repay its time
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC quern_settings GTest::gtest nlohmann_json::nlohmann_json ${GMPXX})
target_precompile_headers(test_support PRIVATE ${QUERN_COMMON_HEADERS} <gtest/gtest.h> <nlohmann/json.hpp>)

# Where it is missing, the NEON tests are skipped.
find_program(AARCH64_CXX aarch64-linux-gnu-g++)
if(AARCH64_CXX)
  add_custom_command(OUTPUT neon_host DEPENDS neon/host.cpp
                     COMMAND ${AARCH64_CXX} -std=c++20 -O1 -static -Wall -Wextra -Werror
                             ${CMAKE_CURRENT_SOURCE_DIR}/neon/host.cpp -o neon_host)
  add_custom_target(neon_host_program DEPENDS neon_host)
  add_dependencies(test_support neon_host_program)
endif()

# Stand-ins for drivers. The one for OpenCL passes most calls on to the real loader.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(mock_cuda MODULE gpu/mock_cuda.cpp)
add_dependencies(test_support mock_cuda)
find_library(OPENCL_LOADER libOpenCL.so.1)
if(OPENCL_LOADER)
  add_library(mock_opencl MODULE gpu/mock_opencl.cpp)
  target_link_libraries(mock_opencl PRIVATE -Wl,--no-as-needed ${OPENCL_LOADER} ${CMAKE_DL_LIBS})
  add_dependencies(test_support mock_opencl)
endif()

file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM layers REPLACE "/.*" "")
list(REMOVE_DUPLICATES layers)
foreach(layer ${layers})
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  add_executable(${layer}_tests ${all_objects} ${sources})
  target_precompile_headers(${layer}_tests REUSE_FROM test_support)
  target_link_libraries(${layer}_tests PRIVATE test_support)
  add_dependencies(${layer}_tests quern)
  gtest_discover_tests(${layer}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 LABELS ${layer})
endforeach()
target_link_libraries(flac_tests PRIVATE quern_flac_encoder)
add_dependencies(flac_tests quern-flac)
target_link_libraries(fuzz_tests PRIVATE quern_flac_input)

# For scripts/fuzz.sh, which sets the flags.
add_executable(fuzz EXCLUDE_FROM_ALL ${engine_objects} fuzz/main.cpp)
target_link_libraries(fuzz PRIVATE quern_settings quern_flac_input -fsanitize=fuzzer)
