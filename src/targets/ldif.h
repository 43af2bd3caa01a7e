// The password hashes in a directory's export (RFC 2849).
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace quern::targets {

bool is_ldif(const std::vector<std::string>& first_lines);

class LdifReader {
 public:
  struct Password {
    std::string user, hash;
    std::string spelling;  // if the file has the hash without its scheme
    size_t line;
    std::string problem;
    std::string full_name{};
  };

  explicit LdifReader(std::function<void(const Password&)> take) : take_(std::move(take)) {}

  // An empty line ends an entry.
  void add_line(std::string_view line);

 private:
  void end_attribute();

  std::function<void(const Password&)> take_;
  std::string attribute_;  // which later lines may continue
  size_t lines_ = 0, attribute_line_ = 0;
  std::string user_, full_name_;
  size_t user_rank_ = ~size_t(0);
  std::vector<Password> passwords_;
};

}  // namespace quern::targets
