#include "targets/stored_form.h"

#include <algorithm>

#include "base/text.h"

namespace quern::targets {

// Only one field of a form has no fixed length, so it gets what the others leave.
std::optional<StoredFields> parse_stored(std::string_view line, std::string_view form, size_t digest_bytes) {
  const bool has_digits = form.find("%d") != std::string_view::npos;
  const size_t fixed = form.size() - 2 * size_t(std::ranges::count(form, '%')) + (has_digits ? 2 * digest_bytes : 0);
  if (line.size() < fixed) return std::nullopt;
  const size_t spare = line.size() - fixed;
  StoredFields fields;
  for (size_t i = 0; i < form.size(); ++i) {
    const char kind = form[i] == '%' ? form[++i] : '\0';
    const std::string_view field = line.substr(0, kind == '\0' ? 1 : kind == 'd' ? 2 * digest_bytes : spare);
    line.remove_prefix(field.size());
    const std::optional<Bytes> bytes = kind == 'h' ? from_hex(field) : kind == 'b' ? from_base64(field) : Bytes(field);
    if (!bytes || (kind == '\0' && field[0] != form[i]) || (kind == 'b' && bytes->size() < digest_bytes))
      return std::nullopt;
    if (kind == 'b') fields = {to_hex(bytes->substr(0, digest_bytes)), bytes->substr(digest_bytes)};
    if (kind == 'd') fields.digits = *bytes;
    if (kind == 's' || kind == 'h') fields.salt = *bytes;
  }
  return fields;
}

std::string spell_stored(const StoredFields& fields, std::string_view form) {
  std::string line;
  for (size_t i = 0; i < form.size(); ++i) {
    const char kind = form[i] == '%' ? form[++i] : '\0';
    line += kind == 'd'   ? fields.digits
            : kind == 's' ? fields.salt
            : kind == 'h' ? to_hex(fields.salt)
            : kind == 'b' ? to_base64(from_hex(fields.digits).value_or("") + fields.salt)
                          : std::string(1, form[i]);
  }
  return line;
}

}  // namespace quern::targets
