#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/big.h"

namespace quern {

class Json {
 public:
  Json& text(std::string_view key, std::string_view bytes);  // made printable first
  Json& count(std::string_view key, const Big& value);       // as a string: it may be too large for a reader's numbers
  Json& integer(std::string_view key, u64 value);
  Json& number(std::string_view key, double value);
  Json& flag(std::string_view key, bool value);
  Json& object(std::string_view key, const Json& value) { return add(key, value.str()); }
  Json& list(std::string_view key, const std::vector<Json>& objects);
  Json& texts(std::string_view key, const std::vector<std::string>& values);
  Json& counts(std::string_view key, const std::vector<Big>& values);
  Json& integers(std::string_view key, const std::vector<u64>& values);
  // Those of an object that was written by this class.
  Json& members_of(std::string_view object);

  std::string str() const { return "{" + members_ + "}"; }

 private:
  Json& add(std::string_view key, std::string_view json);

  std::string members_;
};

}  // namespace quern
