// The same product by cuBLAS, to compare with. It is built only where the CUDA toolkit is found.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "example.h"

// The best of three times, by the device's clock. cuBLAS's default is true single precision, without TF32.
inline double multiply_by_cublas(int card, std::vector<float>& c, const std::vector<float>& a,
                                 const std::vector<float>& b, int n) {
  const auto check = [](int status) {
    if (status != 0) throw std::runtime_error("a call to CUDA or cuBLAS failed with " + std::to_string(status));
  };
  const std::size_t bytes = sizeof(float) * c.size();
  float* memory = nullptr;
  cublasHandle_t handle = nullptr;
  cudaEvent_t start = nullptr, end = nullptr;
  check(cudaSetDevice(card));
  check(cudaMalloc(reinterpret_cast<void**>(&memory), 3 * bytes));
  float *on_device_a = memory, *on_device_b = memory + c.size(), *on_device_c = memory + 2 * c.size();
  check(cudaMemcpy(on_device_a, a.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(on_device_b, b.data(), bytes, cudaMemcpyHostToDevice));
  check(cublasCreate(&handle));
  for (cudaEvent_t* event : {&start, &end}) check(cudaEventCreate(event));

  const float one = 1, zero = 0;
  float best = 1e30f, milliseconds = 0;
  for (int round = 0; round < 3; ++round) {
    check(cudaEventRecord(start));
    // cuBLAS stores by columns, so the factors change places.
    check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, on_device_b, n, on_device_a, n, &zero,
                      on_device_c, n));
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    best = std::min(best, milliseconds);
  }
  check(cudaMemcpy(c.data(), on_device_c, bytes, cudaMemcpyDeviceToHost));
  for (cudaEvent_t event : {start, end}) check(cudaEventDestroy(event));
  check(cublasDestroy(handle));
  check(cudaFree(memory));
  return best / 1e3;
}
