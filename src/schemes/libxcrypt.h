// The system's crypt(3), as the reference of the schemes that it has.
#pragma once

#include "schemes/form.h"

namespace quern::schemes {

constexpr size_t longest_crypt_password = 511;

bool libxcrypt_takes(std::string_view salt);
Bytes by_libxcrypt(std::string_view password, const Salt& salt);

}  // namespace quern::schemes
