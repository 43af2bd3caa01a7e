#include "base/json.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"

namespace quern {
namespace {

// Printable text is UTF-8 without control characters, so only two characters need escaping.
std::string in_quotes(std::string_view bytes) {
  std::string quoted = "\"";
  for (const char c : printable(bytes)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace

Json& Json::add(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "\"" : ",\"").append(key).append("\":").append(json);
  return *this;
}

Json& Json::text(std::string_view key, std::string_view bytes) { return add(key, in_quotes(bytes)); }

Json& Json::count(std::string_view key, const Big& value) { return text(key, value.get_str()); }
Json& Json::integer(std::string_view key, u64 value) { return add(key, std::to_string(value)); }
Json& Json::flag(std::string_view key, bool value) { return add(key, value ? "true" : "false"); }

Json& Json::number(std::string_view key, double value) {
  return add(key, std::isfinite(value) ? fmt::format("{:.9g}", value) : "null");
}

Json& Json::list(std::string_view key, const std::vector<Json>& objects) {
  std::string items;
  for (const Json& object : objects) items += (items.empty() ? "" : ",") + object.str();
  return add(key, "[" + items + "]");
}

Json& Json::texts(std::string_view key, const std::vector<std::string>& values) {
  std::string items;
  for (const std::string& value : values) items += (items.empty() ? "" : ",") + in_quotes(value);
  return add(key, "[" + items + "]");
}

Json& Json::counts(std::string_view key, const std::vector<Big>& values) {
  std::string items;
  for (const Big& value : values) items += fmt::format("{}\"{}\"", items.empty() ? "" : ",", value.get_str());
  return add(key, "[" + items + "]");
}

Json& Json::integers(std::string_view key, const std::vector<u64>& values) {
  return add(key, fmt::format("[{}]", fmt::join(values, ",")));
}

Json& Json::members_of(std::string_view object) {
  members_.append(members_.empty() || object.size() == 2 ? "" : ",").append(object.substr(1, object.size() - 2));
  return *this;
}

}  // namespace quern
