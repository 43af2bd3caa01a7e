// What we need of C++26's std::inplace_vector: a short list that takes nothing from the heap.
#pragma once

#include <array>
#include <initializer_list>

#include "base/types.h"

namespace quern {

template <class T, size_t capacity>
class InplaceVector {
 public:
  InplaceVector() = default;
  InplaceVector(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }

  void push_back(const T& item) { items_.at(size_++) = item; }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T& operator[](size_t k) const { return items_[k]; }
  const T* begin() const { return items_.data(); }
  const T* end() const { return begin() + size_; }

 private:
  std::array<T, capacity> items_{};
  size_t size_ = 0;
};

}  // namespace quern
