find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(GMPXX gmpxx REQUIRED)  # prints big integers in failure messages
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(quern_tests ${test_sources})
quern_compile_by_folder(quern_tests)
target_compile_options(quern_tests PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)  # more would not repay its time
target_link_libraries(quern_tests PRIVATE quern_cli GTest::gtest nlohmann_json::nlohmann_json ${GMPXX})
# The linker keeps the first copy of each inline function, and the tests' own are not optimised.
target_link_options(quern_tests PRIVATE LINKER:--whole-archive,$<TARGET_FILE:quern_engine>,--no-whole-archive)
add_dependencies(quern_tests quern)
gtest_discover_tests(quern_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} NO_PRETTY_VALUES
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)

# Where it is missing, the NEON tests are skipped.
find_program(AARCH64_CXX aarch64-linux-gnu-g++)
if(AARCH64_CXX)
  add_custom_command(OUTPUT neon_host DEPENDS neon/host.cpp
                     COMMAND ${AARCH64_CXX} -std=c++20 -O1 -static -Wall -Wextra -Werror
                             ${CMAKE_CURRENT_SOURCE_DIR}/neon/host.cpp -o neon_host)
  add_custom_target(neon_host_program ALL DEPENDS neon_host)
endif()
