#include "targets/ldif.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace quern::targets {

bool is_ldif(const std::vector<std::string>& first_lines) {
  return std::ranges::any_of(first_lines, [](const std::string& line) {
    const std::string start = ascii_lower(line.substr(0, 5));
    return (start.starts_with("dn: ") && line.find('=') != std::string::npos) || start == "dn:: ";
  });
}

void LdifReader::add_line(std::string_view line) {
  constexpr size_t longest_attribute = 1 << 16, max_passwords = 1000;  // a photograph may be longer, but no hash
  ++lines_;
  const bool is_blank = trim_spaces(line).empty();
  if (line.starts_with(' ') && !is_blank) {
    attribute_.append(line.substr(1, longest_attribute - std::min(longest_attribute, attribute_.size())));
    return;
  }
  end_attribute();
  std::tie(attribute_, attribute_line_) = std::pair(line, lines_);
  if (!is_blank && !line.starts_with("dn:") && passwords_.size() < max_passwords) return;
  for (Password& password : std::exchange(passwords_, {})) {
    std::tie(password.user, password.full_name) = std::tie(user_, full_name_);
    take_(password);
  }
  if (is_blank || line.starts_with("dn:")) std::tie(user_rank_, full_name_) = std::pair(~size_t(0), "");
}

void LdifReader::end_attribute() {
  static constexpr std::array<std::string_view, 5> names_of_users = {"uid", "samaccountname", "mail", "cn", "dn"};
  const size_t colon = attribute_.find(':');
  if (colon == std::string::npos) return;
  const std::string name = ascii_lower(attribute_.substr(0, attribute_.find_first_of(":;")));
  const bool is_encoded = attribute_[colon + 1] == ':';
  std::string text(trim_spaces(std::string_view(attribute_).substr(colon + (is_encoded ? 2 : 1))));
  if (is_encoded || name == "userpassword") std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  const std::optional<Bytes> value = is_encoded ? from_base64(text) : text;
  const auto rank = size_t(std::ranges::find(names_of_users, name) - names_of_users.begin());
  if (rank < std::min(names_of_users.size(), user_rank_) && value)
    std::tie(user_, user_rank_) = std::pair(*value, rank);

  if (name == "displayname" || (name == "cn" && full_name_.empty())) full_name_ = value.value_or("");
  const bool is_nt = name == "sambantpassword" || name == "ipanthash";
  if (!is_nt && name != "userpassword") return;
  Password& password = passwords_.emplace_back(
      Password{"", value.value_or(""), "", attribute_line_, value ? "" : "its password is not in base64"});
  if (is_nt) {
    password.spelling = password.hash.size() == 16 ? to_hex(password.hash) : password.hash;
    password.hash = "$NT$" + password.spelling;
  } else if (!password.hash.empty() && std::string_view("{!*$").find(password.hash[0]) == std::string_view::npos) {
    password.problem = "its password is stored as it is, with no hash";
  }
}

}  // namespace quern::targets
