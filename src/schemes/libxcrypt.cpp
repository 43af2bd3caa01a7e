#include "schemes/libxcrypt.h"

#include <crypt.h>

#include <algorithm>

#include "base/error.h"

namespace quern::schemes {

bool libxcrypt_takes(std::string_view salt) {
  return std::ranges::all_of(salt, [](char c) { return u8(c) > ' ' && u8(c) < 127; }) &&
         salt.find_first_of("!$*:;\\") == std::string_view::npos;
}

Bytes by_libxcrypt(std::string_view password, const Salt& salt) {
  const Form& form = form_for(salt);
  const std::string setting = write_form(form, {salt, Bytes(salt.scheme->key_bytes, '\0')});
  const auto room = std::make_unique<crypt_data>();
  const char* text = crypt_rn(std::string(password).c_str(), setting.c_str(), room.get(), sizeof(crypt_data));
  const std::optional<Stored> stored = text != nullptr ? read_form(*salt.scheme, form, text) : std::nullopt;
  if (!stored)
    throw Error("libxcrypt cannot compute {}: it lacks that scheme, or the memory for it", salt.scheme->name);
  return stored->digest;
}

}  // namespace quern::schemes
