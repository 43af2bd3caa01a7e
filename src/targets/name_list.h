// Lists of names as communities keep them: `0xHEX,name`, `hex name`, `hash:name`, `name,hash` or bare names, with the
// hashes in hex or in decimal. Each line may have another form.
#pragma once

#include "targets/list_layout.h"

namespace quern::targets {

constexpr size_t longest_name = 255;

struct NameRow {
  std::string number;  // empty for a bare name; it may end in a colon and a seed
  Bytes name;          // empty if it is not known
};

class NameSplitter {
 public:
  NameSplitter(const std::vector<std::string>& first_lines, const ListFormat& format);

  NameRow split(std::string_view line) const;

 private:
  // As a number and a name if it can be read so, with what parts them.
  std::pair<NameRow, char> read(std::string_view line) const;
  bool is_sure(std::string_view number) const;

  const ListFormat& format_;
  char usual_mark_ = '\0';  // what follows a number in most lines, if anything does
  bool has_sure_rows_ = false, has_fitting_rows_ = false;
};

}  // namespace quern::targets
