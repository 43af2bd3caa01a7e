// A kernel's parameters, read from its source. CUDA takes any arguments on trust, so we check them ourselves.
#pragma once

#include "api/boundary.h"
#include "base/types.h"

namespace quern::detail {

struct NumberType {
  size_t bytes;
  bool is_real, is_signed;
};

struct Parameter {
  std::string name, type_name;
  bool is_buffer = false, is_const = false;
  std::optional<NumberType> type{};  // of itself or its elements; only a buffer may go without
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;

  // Both throw if the argument does not suit the parameter.
  void check_buffer(size_t index, ElementType type) const;
  Bytes encode_number(size_t index, const Argument& argument) const;
};

Signature read_signature(std::string_view source, const std::string& name,
                         const std::map<std::string, std::string>& defines);

}  // namespace quern::detail
