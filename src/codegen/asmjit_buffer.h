#pragma once

#include <asmjit/core.h>

#include <stdexcept>
#include <string>

#include "base/types.h"

namespace quern::codegen {

// Holds position-independent code, and turns asmjit's error codes into exceptions.
class AsmjitBuffer : public asmjit::ErrorHandler {
 public:
  explicit AsmjitBuffer(asmjit::Arch arch) {
    holder_.init(asmjit::Environment(arch));
    holder_.setErrorHandler(this);
  }

  asmjit::CodeHolder* holder() { return &holder_; }

  Bytes bytes() const {
    const asmjit::CodeBuffer& buffer = holder_.textSection()->buffer();
    return {reinterpret_cast<const char*>(buffer.data()), buffer.size()};
  }

  void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
    throw std::logic_error(std::string("cannot assemble: ") + message);
  }

 private:
  asmjit::CodeHolder holder_;
};

}  // namespace quern::codegen
