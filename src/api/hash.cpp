#include "api/hash.h"

#include "base/text.h"
#include "hash/references.h"
#include "hash/source_hash.h"
#include "hash/traced_hash.h"
#include "schemes/catalog.h"
#include "targets/identify.h"

namespace quern::detail {

const hash::Expression& without_salt(const v1::Hash& hash) {
  const hash::Expression& expression = inner(hash);
  if (expression.is_stored()) throw Error("{} is for stored password hashes, which `find` searches", expression.name());
  if (expression.needs_salt())
    throw Error("{} needs a salt, which only targets have; put one into the hash, as in md5(x + \"pepper\")",
                expression.name());
  return expression;
}

}  // namespace quern::detail

namespace quern::v1 {

Hash::Hash(std::string_view name)
    : inner_(
          detail::at_boundary([&] { return std::make_shared<detail::ParsedHash>(schemes::expression_named(name)); })) {}

Hash Hash::from_source(std::string_view source, const std::string& file_name, const std::string& function) {
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
  return detail::at_boundary([&] {
    return detail::Access::wrap<Hash>(
        std::make_shared<detail::ParsedHash>(hash::hash_from_source(file_name, source, function)));
  });
}

Hash Hash::from_function(HashFunction function) {
  return detail::at_boundary([&] {
    const auto hash = std::make_shared<const hash::Hash>(hash::hash_from_traces(std::move(function)));
    return detail::Access::wrap<Hash>(std::make_shared<detail::ParsedHash>(hash));
  });
}

std::string Hash::name() const { return inner_->name(); }
std::size_t Hash::digest_bytes() const { return is_stored() ? 0 : inner_->digest_bytes(); }
bool Hash::needs_salt() const { return inner_->needs_salt(); }

bool Hash::is_stored() const { return inner_->is_stored(); }

std::string Hash::digest(std::string_view text) const {
  if (is_stored()) return detail::at_boundary([&] { return schemes::make_stored(*inner_, text, std::nullopt); });
  return detail::at_boundary([&] { return to_hex(detail::without_salt(*this).reference(text)); });
}

std::string Hash::digest(std::string_view text, std::string_view salt) const {
  if (is_stored()) return detail::at_boundary([&] { return schemes::make_stored(*inner_, text, salt); });
  if (!needs_salt()) throw quern::Error("{} takes no salt", name());
  return detail::at_boundary([&] { return to_hex(inner_->reference(text, {Bytes(salt)})); });
}

std::vector<std::string> hash_names() {
  std::vector<std::string> names;
  for (const hash::Hash* one : hash::built_in_hashes()) names.push_back(one->name);
  for (const hash::Hash& one : hash::all_hashes())
    if (has_hmac(one)) names.push_back("hmac-" + one.name);
  for (const hash::Scheme& scheme : schemes::all_schemes()) names.push_back(scheme.name);
  return names;
}

namespace {

Identification identify(const std::filesystem::path& pairs, bool decimal, const Warn& on_warning, const Hash* own) {
  std::vector<std::string> warnings;
  const targets::Identified found = detail::at_boundary([&] {
    return targets::identify(
        pairs, decimal, [&](const std::string& text) { warnings.push_back(text); },
        own != nullptr ? &detail::without_salt(*own) : nullptr);
  });
  if (on_warning) std::ranges::for_each(warnings, on_warning);
  Identification all{found.pairs, {}, found.first_miss};
  for (const targets::Fit& fit : found.fits) all.fits.push_back({fit.hash, fit.pairs});
  return all;
}

}  // namespace

Identification identify_hash(const std::filesystem::path& pairs, bool decimal, const Warn& on_warning) {
  return identify(pairs, decimal, on_warning, nullptr);
}

Identification check_hash(const Hash& hash, const std::filesystem::path& pairs, bool decimal, const Warn& on_warning) {
  return identify(pairs, decimal, on_warning, &hash);
}

}  // namespace quern::v1
