#include "rainbow/table_name.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace quern::rainbow {
namespace {

// Takes a number from the start of a name, and then the character that must follow it.
bool take_number(std::string_view& name, u64& number, char separator) {
  const auto [end, error] = std::from_chars(name.begin(), name.end(), number);
  if (error != std::errc() || end == name.end() || *end != separator) return false;
  name = {end + 1, name.end()};
  return true;
}

}  // namespace

Bytes TableSpec::family() const { return fmt::format("{} {} {}", keyspace->identity(), index, length); }

std::string TableSpec::file_name() const {
  std::string hash = keyspace->hash().name();
  std::erase(hash, ' ');
  return fmt::format("{}_{}#{}-{}_{}_{}x{}_{}.rt", hash, keyspace->charset().name, keyspace->shortest(),
                     keyspace->longest(), index, length, chains, part);
}

std::optional<TableName> TableName::parse(std::string_view file_name) {
  const size_t dot = file_name.rfind('.'), hash_end = file_name.find('_');
  const size_t charset_end = file_name.find_first_of("#_", hash_end + 1);
  if (dot == file_name.npos || hash_end == 0 || hash_end > dot || charset_end > dot) return std::nullopt;
  const std::string ending = ascii_lower(file_name.substr(dot));
  TableName name{.hash = std::string(file_name.substr(0, hash_end)),
                 .charset = std::string(file_name.substr(hash_end + 1, charset_end - hash_end - 1)),
                 .shortest = 1,
                 .longest = 7,  // RainbowCrack 1.2 leaves these two out
                 .index = 0,
                 .length = 0,
                 .chains = 0,
                 .part = {},
                 .is_compact = ending == ".rtc"};
  std::string_view rest = file_name.substr(charset_end + 1, dot - charset_end - 1);
  if (file_name[charset_end] == '#' && !(take_number(rest, name.shortest, '-') && take_number(rest, name.longest, '_')))
    return std::nullopt;
  if (!take_number(rest, name.index, '_') || !take_number(rest, name.length, 'x') ||
      !take_number(rest, name.chains, '_') || (ending != ".rt" && !name.is_compact))
    return std::nullopt;
  name.part = rest;
  return name;
}

TableSpec table_spec(std::shared_ptr<const Keyspace> keyspace, u64 index, u64 length, u64 chains, std::string part) {
  if (index > highest_table_index) throw Error("a table's index is from 0 to {}, not {}", highest_table_index, index);
  if (length < 2 || length > longest_chain)
    throw Error("a chain's length is from 2 to {}, not {}", longest_chain, length);
  if (chains == 0 || chains > max_chains) throw Error("a table has from 1 to 2^56 chains, not {}", chains);
  return {std::move(keyspace), u32(index), u32(length), chains, std::move(part)};
}

TableCharset TableLexicon::charset(const std::string& name, const Path& folder) const {
  if (charsets) return table_charset(name, {*charsets});
  std::vector<Path> files = {folder / "charset.txt", "charset.txt"};
  std::error_code ignored;
  std::erase_if(files, [&](const Path& file) { return !std::filesystem::exists(file, ignored); });
  return table_charset(name, files);
}

TableSpec TableLexicon::spec_of(const Path& table) const {
  const std::optional<TableName> name = TableName::parse(table.filename().string());
  if (!name)
    throw Error(
        "{} is not named HASH_CHARSET#MIN-MAX_INDEX_LENGTHxCHAINS_PART.rt, and only its name can say what a "
        "table holds; give it back the name that it was made with",
        name_of(table));
  try {
    const bool is_own = own_hash && own_hash->name() == name->hash;
    if (!is_own && name->hash.starts_with("source-")) throw Error("give --hash-source the file that it was made with");
    const auto keyspace =
        std::make_shared<Keyspace>(is_own ? *own_hash : hash::Expression(name->hash),
                                   charset(name->charset, table.parent_path()), name->shortest, name->longest);
    return table_spec(keyspace, name->index, name->length, name->chains, name->part);
  } catch (const Error& error) {
    throw Error("{}: {}", name_of(table), error.what());
  }
}

}  // namespace quern::rainbow
