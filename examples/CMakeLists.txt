# A project of its own, which needs an installed quern and libpng:
#   cmake -S examples -B build-examples && cmake --build build-examples && ctest --test-dir build-examples
cmake_minimum_required(VERSION 3.22)
project(quern_examples LANGUAGES CXX)

set(DEVICE "" CACHE STRING "The device for the tests, such as cuda or opencl; by default the best there is")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-fno-math-errno)  # or the references' square roots could not be vectorised

find_package(quern REQUIRED)
find_package(PNG REQUIRED)
find_package(CUDAToolkit QUIET)

add_library(picture STATIC picture.cpp)
target_compile_features(picture PUBLIC cxx_std_20)
target_link_libraries(picture PRIVATE PNG::PNG)

foreach(example own_hash vector_add matrix_product n_body convolution)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE quern::quern)
endforeach()
target_link_libraries(n_body PRIVATE picture)
target_link_libraries(convolution PRIVATE picture)
if(TARGET CUDA::cublas)
  target_compile_definitions(matrix_product PRIVATE HAS_CUBLAS)
  target_link_libraries(matrix_product PRIVATE CUDA::cublas CUDA::cudart)
endif()

enable_testing()
add_test(NAME own_hash COMMAND own_hash 5 "${DEVICE}")
add_test(NAME vector_add COMMAND vector_add 1000003 "${DEVICE}")
add_test(NAME matrix_product COMMAND matrix_product 200 "${DEVICE}")
add_test(NAME n_body COMMAND bash ${PROJECT_SOURCE_DIR}/n_body_test.sh $<TARGET_FILE:n_body> "${DEVICE}")
add_test(NAME convolution COMMAND bash ${PROJECT_SOURCE_DIR}/convolution_test.sh $<TARGET_FILE:convolution> "${DEVICE}")
set_tests_properties(vector_add matrix_product n_body convolution PROPERTIES
                     SKIP_REGULAR_EXPRESSION "there is no CUDA or OpenCL device;ImageMagick is not installed")
