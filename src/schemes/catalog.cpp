#include "schemes/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "gpu/sensors.h"

namespace quern::schemes {
namespace {

std::string plain_name(std::string_view name) {
  std::string plain = ascii_lower(trim_spaces(name));
  std::erase_if(plain, [](char c) { return c == '-' || c == '_'; });
  return plain.starts_with("pbkdf2hmac") ? plain.erase(6, 4) : plain;
}

// Directories, mail servers and frameworks put a label of their own before a hash.
std::string_view without_label(std::string_view text) {
  if (text.starts_with("$django$*1*")) return text.substr(11);
  const size_t end = text.starts_with('{') ? text.find('}') : std::string_view::npos;
  if (end > 20) return text;
  return text.substr(end + 1).starts_with('$') || ascii_lower(text.substr(0, end)) == "{crypt" ? text.substr(end + 1)
                                                                                               : text;
}

std::string objection_to(const Salt& salt) {
  if (salt.bytes.size() > hash::longest_salt)
    return fmt::format("its salt has {} bytes, and the limit is {}", salt.bytes.size(), hash::longest_salt);
  if (salt.key_bytes > longest_key) return fmt::format("its key should have from 1 to {} bytes", longest_key);
  return salt.scheme->objection(salt);
}

std::string example_of(const Scheme& scheme, const Form& form) {
  return write_form(form, {{Bytes(scheme.usual_salt_bytes, 's'), &scheme, form.costs.value_or(scheme.usual)},
                           Bytes(scheme.key_bytes, '\0')});
}

std::string why_unknown(std::string_view text) {
  const auto is_all = [](std::string_view part, std::string_view digits) {
    return part.find_first_not_of(digits) == std::string_view::npos;
  };
  const auto not_searched = [](std::string_view name) {
    return fmt::format("it is {}, which quern does not search", name);
  };
  if (text.size() == 13 && is_all(text, crypt64_digits)) return not_searched("DES crypt");
  if (text.size() == 20 && text[0] == '_' && is_all(text.substr(1), crypt64_digits))
    return not_searched("extended DES crypt");
  for (const auto& [prefix, name] : {std::pair("$LM$", "an LM hash"),
                                     {"$gy$", "gost-yescrypt"},
                                     {"$sha1$", "sha1crypt"},
                                     {"$md5", "SunMD5"},
                                     {"$S$", "Drupal 7's hash"},
                                     {"$2$", "the bcrypt of 1997"},
                                     {"$A$", "MySQL's caching SHA-2"}})
    if (text.starts_with(prefix)) return not_searched(name);

  const std::string_view digits = text.substr(0, text.find(':'));
  std::vector<std::string> likely;
  for (const auto& [name, mode] : {std::pair("md5", 0),
                                   {"ntlm", 1000},
                                   {"md4", 900},
                                   {"sha1", 100},
                                   {"sha224", 1300},
                                   {"sha256", 1400},
                                   {"sha3-256", 17400},
                                   {"sha384", 10800},
                                   {"sha512", 1700},
                                   {"sha3-512", 17600},
                                   {"crc32", 11500}})
    if (2 * hash::hash_named(name)->digest_bytes == digits.size() && from_hex(digits))
      likely.push_back(fmt::format("{} ({})", name, mode));
  if (likely.empty()) return "its form does not say which hash it is; choose one with -m";
  if (digits.size() == 40) likely.emplace_back("mysql (300)");
  return fmt::format("{} hex digits could be {}{}; choose one with -m", digits.size(), fmt::join(likely, ", "),
                     digits.size() != text.size() ? ", or with the salt, an expression such as 'md5(x + salt)'" : "");
}

}  // namespace

// Never destroyed, since a compiler may still be running as the process ends.
std::span<const Scheme> all_schemes() {
  static const auto& all = *new auto([] {
    std::vector<Scheme> schemes;
    for (const auto add : {add_bcrypt, add_md5crypt, add_sha_crypt, add_phpass, add_argon2, add_scrypt, add_yescrypt,
                           add_pbkdf2, add_fast_hashes})
      add(schemes);
    return schemes;
  }());
  return all;
}

hash::Expression expression_named(std::string_view name) {
  const std::string wanted = plain_name(name);
  if (wanted == "auto") return hash::Expression::any_stored();
  if (hash::hash_named(name) != nullptr || wanted.empty()) return hash::Expression(name);
  std::vector<std::string_view> known;
  for (const Scheme& scheme : all_schemes()) {
    if (plain_name(scheme.name) == wanted) return {scheme, scheme.forms.front()};
    for (const Form& form : scheme.forms)
      for (const std::string_view other : split(form.names, ' '))
        if (plain_name(other) == wanted) return {scheme, form};
    if (!scheme.name.starts_with("pbkdf2")) known.push_back(scheme.name);
  }
  if (wanted == "1500" || wanted == "descrypt" || wanted == "3000" || wanted == "lm")
    throw Error("quern recognises DES crypt and LM, but does not search them");
  try {
    return hash::Expression(name);
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("unknown hash")) throw;
    throw Error("{}; stored password hashes are {}", error.what(), fmt::join(known, ", "));
  }
}

Recognised recognise(std::string_view text, const Scheme* named) {
  Recognised found{.text = without_label(text)};
  const Form* alike = nullptr;
  const auto reads = [&](const Scheme& scheme) {
    for (const Form& form : scheme.forms) {
      if ((form.needs_name && &scheme != named) || !starts_like(form, found.text)) continue;
      if (std::optional<Stored> stored = read_form(scheme, form, found.text)) {
        found.stored = std::move(*stored);
        return true;
      }
      if (alike == nullptr) std::tie(found.stored.salt.scheme, alike) = std::pair(&scheme, &form);
    }
    return false;
  };
  if ((named != nullptr && reads(*named)) || std::ranges::any_of(all_schemes(), reads)) {
    const std::string objection = objection_to(found.stored.salt);
    if (!objection.empty())
      found.problem = fmt::format("it is like {}, but {}", found.stored.salt.scheme->name, objection);
  } else if (const Scheme* scheme = found.stored.salt.scheme) {
    found.problem = fmt::format("it starts like {}, but is cut off or damaged: it should be like {}", scheme->name,
                                example_of(*scheme, *alike));
  } else {
    found.problem = why_unknown(found.text);
  }
  return found;
}

u64 scratch_bytes(const Salt& salt) {
  u64 words = 0;
  for (const hash::Phase& phase :
       salt.scheme->native ? salt.scheme->native->phases(salt.costs) : std::vector<hash::Phase>())
    words = std::max(words, phase.scratch_words * phase.rows);
  return 4 * words;
}

std::string make_stored(const hash::Expression& named, std::string_view password,
                        std::optional<std::string_view> salt) {
  if (named.scheme() == nullptr) throw Error("'auto' only reads hashes; name the one to make, such as bcrypt");
  const Scheme& scheme = *named.scheme();
  const Form* form = &named.form();
  Stored stored{{Bytes(salt.value_or("")), &scheme, form->costs.value_or(scheme.usual), u32(scheme.key_bytes)}, {}};
  for (std::random_device entropy; !salt && stored.salt.bytes.size() < scheme.usual_salt_bytes;)
    stored.salt.bytes += crypt64_digits[2 + entropy() % 62];
  for (const Form& one : salt ? std::span(scheme.forms) : std::span<const Form>()) {
    if (std::optional<Stored> setting = read_form(scheme, one, *salt, true)) {
      std::tie(stored, form) = std::pair(std::move(*setting), &one);
      break;
    }
  }
  stored.digest.assign(stored.salt.key_bytes, '\0');
  std::string objection = objection_to(stored.salt);
  const std::optional<Stored> again =
      objection.empty() ? read_form(scheme, *form, write_form(*form, stored)) : std::nullopt;
  if (objection.empty() && (!again || again->salt.bytes != stored.salt.bytes))
    objection = "its form cannot hold that salt";
  if (objection.empty() && scheme.seconds(stored.salt) > max_seconds_a_guess)
    objection = fmt::format("it would take about {}", describe_seconds(scheme.seconds(stored.salt)));
  if (objection.empty() && scratch_bytes(stored.salt) > gpu::free_host_bytes())
    objection = fmt::format("it would need {} of memory", describe_bytes(double(scratch_bytes(stored.salt))));
  if (!objection.empty())
    throw Error("there can be no such hash of {}: {}; --salt takes a salt, or the start of a hash like {}", scheme.name,
                objection, example_of(scheme, *form));
  if (!scheme.takes(password)) throw Error("{} takes no password that is so long or has a zero byte", scheme.name);
  stored.digest = scheme.reference(password, stored.salt);
  return write_form(*form, stored);
}

}  // namespace quern::schemes
