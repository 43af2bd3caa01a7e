// The one error that quern throws.
#pragma once

#include <stdexcept>

namespace quern::v1 {

// Bad input, a file that cannot be used, or a device that failed. `what()` names the cause. Besides it, only
// std::bad_alloc and what your own callbacks throw leave the library, which never prints or exits.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace quern::v1

// Write quern::Device and so on. Only the library's own code goes without, since it has other uses for these names.
#ifndef QUERN_INSIDE
namespace quern {
using namespace v1;
}
#endif
