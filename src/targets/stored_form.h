// The forms other than digest:salt in which programs store a digest and its salt. See hash::Mode for their notation.
#pragma once

#include <optional>
#include <string>

#include "base/types.h"

namespace quern::targets {

struct StoredFields {
  std::string digits;  // the digest in hex, not yet checked
  std::string salt;    // as text, perhaps in $HEX[...], unless the form has it in hex or base64
};

std::optional<StoredFields> parse_stored(std::string_view line, std::string_view form, size_t digest_bytes);
std::string spell_stored(const StoredFields& fields, std::string_view form);

inline bool has_text_salt(std::string_view form) { return form.find("%s") != std::string_view::npos; }

}  // namespace quern::targets
