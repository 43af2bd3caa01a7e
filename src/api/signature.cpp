#include "api/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"

namespace quern::detail {
namespace {

using Tokens = std::vector<std::string_view>;

bool is_in_a_name(char c) { return u8((c | 32) - 'a') < 26 || u8(c - '0') < 10 || c == '_'; }

// Names, numbers and single marks, without comments.
Tokens tokens_of(std::string_view source) {
  Tokens tokens;
  while (!source.empty()) {
    size_t length = size_t(std::ranges::find_if_not(source, is_in_a_name) - source.begin());
    if (source.starts_with("//"))
      length = source.find_first_of("\r\n");
    else if (source.starts_with("/*"))
      length = std::min(source.find("*/", 2), source.size()) + 2;
    else if (length = std::max<size_t>(length, 1); u8(source[0]) > ' ' && source[0] != '\\')
      tokens.push_back(source.substr(0, length));
    source.remove_prefix(std::min(length, source.size()));
  }
  return tokens;
}

std::optional<NumberType> number_type(std::string_view name) {
  static const std::map<std::string_view, NumberType> types = {
      {"u8", {1, false, false}},  {"u16", {2, false, false}},      {"u32", {4, false, false}},
      {"u64", {8, false, false}}, {"i8", {1, false, true}},        {"i16", {2, false, true}},
      {"i32", {4, false, true}},  {"i64", {8, false, true}},       {"float", {4, true, true}},
      {"int", {4, false, true}},  {"unsigned", {4, false, false}}, {"unsigned int", {4, false, false}},
      {"double", {8, true, true}}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

Parameter read_parameter(Tokens tokens, std::string_view kernel, const std::map<std::string, std::string>& defines) {
  const bool is_const = std::ranges::find(tokens, "const") < std::ranges::find(tokens, "*");
  const bool is_buffer = std::erase(tokens, "*") != 0, is_global = std::erase(tokens, "GLOBAL") != 0;
  for (const char* qualifier : {"const", "volatile", "RESTRICT"}) std::erase(tokens, qualifier);
  if (tokens.size() < 2 || !std::ranges::all_of(tokens, [](std::string_view one) { return is_in_a_name(one[0]); }))
    throw Error("each parameter of {} must be written as `TYPE name` or `GLOBAL TYPE* name`", kernel);
  Parameter parameter{std::string(tokens.back()), fmt::format("{}", fmt::join(tokens.begin(), tokens.end() - 1, " ")),
                      is_buffer, is_const};
  if (const auto macro = defines.find(parameter.type_name); macro != defines.end()) parameter.type_name = macro->second;
  parameter.type = number_type(parameter.type_name);
  if (is_buffer != is_global)
    throw Error("in {}, a buffer such as {} must be written as `GLOBAL TYPE* name`", kernel, parameter.name);
  if (!is_buffer && !parameter.type)
    throw Error(
        "in {}, {} has the type {}; a kernel takes buffers, u8 to u64, i8 to i64, int, unsigned, float and double",
        kernel, parameter.name, parameter.type_name);
  return parameter;
}

}  // namespace

Signature read_signature(std::string_view source, const std::string& name,
                         const std::map<std::string, std::string>& defines) {
  const Tokens tokens = tokens_of(source), opening = {"KERNEL", name, "("};
  const auto next_from = [&](auto first) { return std::search(first, tokens.end(), opening.begin(), opening.end()); };
  const auto found = next_from(tokens.begin());
  if (found == tokens.end()) throw Error("the source has no `KERNEL {}(...)`", printable(name));
  const auto list = found + std::ssize(opening);
  if (next_from(list) != tokens.end()) throw Error("the source declares the kernel {} twice", name);

  Signature signature{name, {}};
  const auto end = std::find(list, tokens.end(), ")");
  if (end == list || (end == list + 1 && *list == "void")) return signature;
  for (auto first = list;; ++first) {
    const auto last = std::find(first, end, ",");
    signature.parameters.push_back(read_parameter({first, last}, name, defines));
    if ((first = last) == end) return signature;
  }
}

void Signature::check_buffer(size_t index, ElementType type) const {
  const Parameter& parameter = parameters[index];
  if (!parameter.is_buffer) throw Error("{} takes a number for {}, not a buffer", name, parameter.name);
  if (!parameter.type || (!type.is_integer && !type.is_real)) return;
  if (parameter.type->bytes != type.bytes || parameter.type->is_real != type.is_real)
    throw Error("{} takes a buffer of {} for {}, not one of {}-bit {}", name, parameter.type_name, parameter.name,
                8 * type.bytes, type.is_real ? "real numbers" : "integers");
}

Bytes Signature::encode_number(size_t index, const Argument& argument) const {
  const Parameter& parameter = parameters[index];
  if (parameter.is_buffer) throw Error("{} takes a buffer for {}, not a number", name, parameter.name);
  const NumberType type = *parameter.type;
  const auto* real = std::get_if<double>(&argument);
  const auto* with_sign = std::get_if<std::int64_t>(&argument);
  if (real != nullptr && !type.is_real)
    throw Error("{} takes an integer for {}, not the real number {}", name, parameter.name, *real);

  u64 bits = real != nullptr ? 0 : with_sign != nullptr ? u64(*with_sign) : std::get<u64>(argument);
  const bool is_negative = with_sign != nullptr && *with_sign < 0;
  const double value = real != nullptr ? *real : is_negative ? double(*with_sign) : double(bits);
  const bool fits = type.is_real ? type.bytes == 8 || std::isfinite(float(value)) || !std::isfinite(value)
                                 : (type.is_signed || !is_negative) && std::countl_zero(is_negative ? ~bits : bits) >=
                                                                           64 - 8 * int(type.bytes) + type.is_signed;
  if (!fits) throw Error("{} takes {} as {}, which cannot hold {}", name, parameter.name, parameter.type_name, value);
  if (type.is_real) bits = type.bytes == 4 ? std::bit_cast<u32>(float(value)) : std::bit_cast<u64>(value);
  return to_little_endian({u32(bits), u32(bits >> 32)}).substr(0, type.bytes);
}

}  // namespace quern::detail
