#include "hash/expression.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "hash/expression_parser.h"
#include "hash/hmac.h"
#include "hash/references.h"
#include "hash/scheme.h"

namespace quern::hash {
namespace {

using Term = Expression::Term;
using Kind = Term::Kind;

std::string spell(const Term& term) {
  if (term.kind == Kind::hash && term.hash->name.empty()) return spell(term.parts[0].parts[0]) + term.hash->arguments;
  std::vector<std::string> parts;
  for (const Term& part : term.parts) parts.push_back(spell(part));
  if (term.seed) parts.push_back(std::to_string(*term.seed));
  if (term.hash != nullptr && !term.hash->arguments.empty()) parts.push_back(term.hash->arguments);
  const auto call = [&](std::string_view name) { return fmt::format("{}({})", name, fmt::join(parts, ", ")); };
  switch (term.kind) {
    case Kind::candidate: return "x";
    case Kind::salt: return "salt";
    case Kind::literal: return fmt::format("hex(\"{}\")", to_hex(term.literal));
    case Kind::join: return fmt::format("{}", fmt::join(parts, " + "));
    case Kind::hash: return call(term.hash->name);
    case Kind::hmac: return "hmac-" + call(term.hash->name);
    case Kind::raw: return call("raw");
    case Kind::lower: return call("lower");
    case Kind::upper: return call("upper");
    default: return call("utf16le");
  }
}

// Conversion to UTF-16 is done at the leaves, so `wide` is handed down as far as the next hash.
bool parts_are_wide(const Term& term, bool wide) {
  return term.hash != nullptr ? term.hash->reads_utf16 : wide || term.kind == Kind::utf16;
}

bool uses(const Term& term, Kind leaf, bool only_wide, bool wide = false) {
  if (term.kind == leaf) return wide || !only_wide;
  return std::ranges::any_of(term.parts,
                             [&](const Term& part) { return uses(part, leaf, only_wide, parts_are_wide(term, wide)); });
}

void gather_constants(Term& term, std::shared_ptr<Words>& constants) {
  for (Term& part : term.parts) gather_constants(part, constants);
  if (term.hash == nullptr || !term.hash->constants) return;
  if (!constants) constants = std::make_shared<Words>(1);
  term.first_constant = constants->size();
  std::ranges::copy(term.hash->constants(), std::back_inserter(*constants));
}

u64 seed_of(const Term& term, u64 otherwise) {
  return term.seed ? *term.seed - term.hash->default_start.value_or(0) : otherwise;
}

struct Recorder {
  const Sources& sources;

  Digest digest(const Term& term, std::optional<Value> seed = {}) const {
    const SymbolicBytes first = text(term.parts[0], term.hash->reads_utf16);
    if (term.kind == Kind::hmac) return hmac(*term.hash, hmac_key_block(*term.hash, first), text(term.parts[1], false));
    const Value fixed = constant(first.graph(), seed_of(term, 0), unsigned(8 * term.hash->seed_bytes));
    return term.hash->record(first, {seed.value_or(fixed), {}, term.first_constant});
  }

  SymbolicBytes text(const Term& term, bool wide) const {
    switch (term.kind) {
      case Kind::candidate: return wide ? sources.wide_candidate : sources.candidate;
      case Kind::salt: return wide ? sources.wide_salt : sources.salt;
      case Kind::literal: return {sources.salt.graph(), wide ? to_utf16le(term.literal) : term.literal};
      case Kind::raw: return digest(term.parts[0]).text();
      case Kind::utf16: return text(term.parts[0], true);
      case Kind::lower:
      case Kind::upper: return change_case(text(term.parts[0], wide), term.kind == Kind::upper, wide ? 2 : 1);
      case Kind::join: {
        SymbolicBytes all = text(term.parts[0], wide);
        for (size_t i = 1; i < term.parts.size(); ++i) all = all + text(term.parts[i], wide);
        return all;
      }
      default: return wide ? widen(hex_of(digest(term).text())) : hex_of(digest(term).text());
    }
  }
};

struct Reference {
  std::string_view candidate, salt;

  Bytes digest(const Term& term, u64 seed = 0) const {
    const Bytes first = text(term.parts[0], term.hash->reads_utf16);
    if (term.kind == Kind::hmac) return reference_hmac(*term.hash, first, text(term.parts[1], false));
    return term.hash->reference(first, seed_of(term, seed));
  }

  Bytes text(const Term& term, bool wide) const {
    const auto leaf = [&](std::string_view bytes) { return wide ? to_utf16le(bytes) : Bytes(bytes); };
    switch (term.kind) {
      case Kind::candidate: return leaf(candidate);
      case Kind::salt: return leaf(salt);
      case Kind::literal: return leaf(term.literal);
      case Kind::raw: return digest(term.parts[0]);
      case Kind::hash:
      case Kind::hmac: return leaf(to_hex(digest(term)));
      default: break;
    }
    Bytes all;
    for (const Term& part : term.parts) all += text(part, parts_are_wide(term, wide));
    if (term.kind != Kind::lower && term.kind != Kind::upper) return all;
    for (size_t i = 0; i < all.size(); i += wide ? 2 : 1)
      if (u8(all[i] - (term.kind == Kind::lower ? 'A' : 'a')) < 26 && (!wide || all[i + 1] == 0)) all[i] ^= 'a' ^ 'A';
    return all;
  }
};

}  // namespace

Expression::Expression(std::string_view text)
    : Expression(parse_expression(hashcat_mode(text).expression.empty() ? text : hashcat_mode(text).expression)) {
  mode_ = &hashcat_mode(text);
}

Expression::Expression(const Hash& of_x)
    : Expression(Term{.kind = Kind::hash, .parts = {{Kind::candidate}}, .hash = &of_x}) {}

Expression::Expression(Term root) : name_(spell(root)), widens_candidate_(uses(root, Kind::candidate, true)) {
  gather_constants(root, constants_);
  root_ = std::make_shared<Term>(std::move(root));
  if (name_ == fmt::format("{}(x)", outer().name)) name_ = outer().name;
  if (outer().is_seeded && !root_->seed) salt_use_ = SaltUse::seed;
  if (uses(*root_, Kind::salt, false)) salt_use_ = SaltUse::text;
}

Expression::Expression(const Scheme& scheme, const Form& form) : Expression(*scheme.hash) {
  std::tie(name_, salt_use_, scheme_, form_) = std::tuple(scheme.name, SaltUse::stored, &scheme, &form);
}

Expression Expression::any_stored() {
  Expression any(*hash_named("sha256"));
  std::tie(any.name_, any.salt_use_) = std::pair("auto", SaltUse::stored);
  return any;
}

Expression Expression::continuing(const Hash& hash, Bytes blocks) {
  require(hash.midstate != nullptr && blocks.size() % hash.block_bytes == 0, "this is no midstate");
  Expression expression(hash);
  Bytes midstate = to_little_endian({u32(blocks.size())}) + to_little_endian(hash.midstate(blocks));
  expression.name_ += " after " + to_hex(midstate);
  expression.blocks_ = std::make_shared<Blocks>(Blocks{std::move(blocks), std::move(midstate)});
  return expression;
}

const Hash& Expression::outer() const { return *root_->hash; }

bool Expression::widens_salt() const { return uses(*root_, Kind::salt, true); }

bool Expression::is_lone_block_hash() const {
  return !is_stored() && root_->kind == Kind::hash && root_->parts[0].kind == Kind::candidate &&
         outer().block_bytes != 0;
}

bool Expression::is_stepwise() const {
  const Term* text = root_->parts.data();
  while (text->kind == Kind::lower || text->kind == Kind::upper) text = text->parts.data();
  return !is_stored() && outer().is_stepwise && text->kind == Kind::candidate;
}

Digest Expression::record(const Sources& sources) const {
  require(!is_stored(), "a stored hash takes many launches");
  if (blocks_) {
    Start start{sources.salt.word(0)};
    for (size_t k = 1; 4 * k < blocks_->midstate.size(); ++k) start.midstate.push_back(sources.salt.word(k));
    return outer().record(sources.candidate, start);
  }
  if (salt_use_ != SaltUse::seed) return Recorder{sources}.digest(*root_);
  Value seed = sources.salt.word(0);
  if (outer().seed_bytes == 8) seed = resize(sources.salt.word(1), 64) << 32 | resize(seed, 64);
  return Recorder{sources}.digest(*root_, seed);
}

Bytes Expression::reference(std::string_view candidate, const Salt& salt) const {
  if (is_stored()) return salt.scheme->reference(candidate, salt);
  if (blocks_) return outer().reference(blocks_->bytes + Bytes(candidate), 0);
  u64 seed = 0;
  for (size_t i = salt_use_ == SaltUse::seed ? salt.bytes.size() : 0; i-- > 0;) seed = seed << 8 | u8(salt.bytes[i]);
  return Reference{candidate, salt.bytes}.digest(*root_, seed);
}

}  // namespace quern::hash
