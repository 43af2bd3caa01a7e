#include "base/record.h"

#include <algorithm>

#include "base/error.h"

namespace quern {

Record& Record::add(std::string_view name, std::string_view value) {
  fields_.emplace_back(name, value);
  return *this;
}

Bytes Record::encode(Bytes bytes) const {
  for (const auto& [name, value] : fields_) {
    bytes.reserve(bytes.size() + name.size() + value.size() + 128);  // so that a large value is copied only once
    bytes.append(fmt::format("{} {} ", name, value.size())).append(value).push_back('\n');
  }
  return bytes;
}

Record Record::decode(std::string_view bytes) {
  const auto next_word = [&] {
    const std::string_view word = bytes.substr(0, bytes.find(' '));
    bytes.remove_prefix(std::min(bytes.size(), word.size() + 1));
    return word;
  };
  Record record;
  while (!bytes.empty()) {
    const std::string_view name = next_word();
    const std::optional<Big> stated = parse_big(next_word());
    const size_t length = stated ? at_most(*stated, bytes.size()) : bytes.size();
    if (length == bytes.size() || bytes[length] != '\n') throw Error("a field is cut short");
    record.add(name, bytes.substr(0, length));
    bytes.remove_prefix(length + 1);
  }
  return record;
}

const Bytes& Record::one(std::string_view name) const {
  for (const auto& [field, value] : fields_)
    if (field == name) return value;
  throw Error("the field '{}' is missing", name);
}

Big Record::number(std::string_view name) const {
  const auto value = parse_big(one(name));
  if (!value) throw Error("the field '{}' is not a number", name);
  return *value;
}

std::vector<Bytes> Record::all(std::string_view name) const {
  std::vector<Bytes> values;
  for (const auto& [field, value] : fields_)
    if (field == name) values.push_back(value);
  return values;
}

}  // namespace quern
