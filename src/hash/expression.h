// What -m names: a hash, a hashcat mode, an expression such as md5(sha1(x) + salt), or a scheme of stored hashes.
#pragma once

#include <memory>
#include <string>

#include "hash/hash.h"
#include "hash/hashcat_modes.h"

namespace quern::hash {

constexpr size_t longest_salt = 16384;

struct Scheme;
struct Form;
using Costs = std::array<u32, 5>;

struct Salt {
  Bytes bytes{};
  // Only a stored hash has the rest.
  const Scheme* scheme = nullptr;
  Costs costs{};
  u32 key_bytes = 0;
};

// What x and salt stand for in a kernel, as they are and in UTF-16.
struct Sources {
  SymbolicBytes candidate, wide_candidate, salt, wide_salt;
};

class Expression {
 public:
  enum class SaltUse {
    none,
    text,
    seed,    // four or eight little-endian bytes, or none for 0
    stored,  // each target has its scheme, and `record` is of no use
  };
  struct Term;

  explicit Expression(std::string_view text);
  explicit Expression(const Hash& of_x);
  explicit Expression(const std::shared_ptr<const Hash>& of_x) : Expression(*of_x) { own_hash_ = of_x; }
  Expression(const Scheme& scheme, const Form& form);
  // For targets of any schemes.
  static Expression any_stored();
  // The hash of some whole blocks and then x. Kernels take `midstate` as their salt, so one serves any such blocks.
  static Expression continuing(const Hash& hash, Bytes blocks);
  Bytes midstate() const { return blocks_ ? blocks_->midstate : ""; }

  // One spelling for each expression. A lone hash of x is just the hash's name.
  const std::string& name() const { return name_; }
  const Hash& outer() const;
  // If it was given by number; it changes how targets are written, and not what is computed.
  const Mode& mode() const { return *mode_; }
  size_t digest_bytes() const { return outer().digest_bytes; }
  SaltUse salt_use() const { return salt_use_; }
  bool needs_salt() const { return salt_use_ == SaltUse::text || is_stored(); }
  bool is_stored() const { return salt_use_ == SaltUse::stored; }
  // Null unless it is one scheme. Its new hashes have that form.
  const Scheme* scheme() const { return scheme_; }
  const Form& form() const { return *form_; }
  // Whether it is one hash of x as it is, and that hash takes blocks.
  bool is_lone_block_hash() const;
  // Whether it is one stepwise hash of x, in whatever case.
  bool is_stepwise() const;
  // Null unless it has a hash from source. Its kernels then need this table, and texts of few lengths.
  const std::shared_ptr<Words>& constants() const { return constants_; }
  bool widens_candidate() const { return widens_candidate_; }
  bool widens_salt() const;

  Digest record(const Sources& sources) const;
  // By the hashes' references, and by string operations that share nothing with Text's.
  Bytes reference(std::string_view candidate, const Salt& salt = {}) const;

 private:
  explicit Expression(Term root);

  struct Blocks {
    Bytes bytes, midstate;
  };

  std::shared_ptr<const Term> root_;
  std::shared_ptr<const Hash> own_hash_;
  std::shared_ptr<const Blocks> blocks_;
  std::shared_ptr<Words> constants_;
  const Mode* mode_ = &hashcat_mode("");
  const Scheme* scheme_ = nullptr;
  const Form* form_ = nullptr;
  std::string name_;
  SaltUse salt_use_ = SaltUse::none;
  bool widens_candidate_ = false;
};

struct Expression::Term {
  enum class Kind { candidate, salt, literal, join, hash, hmac, raw, lower, upper, utf16 };

  Kind kind;
  std::vector<Term> parts{};
  Bytes literal{};
  const Hash* hash = nullptr;
  std::optional<u64> seed{};
  size_t first_constant = 0;
};

}  // namespace quern::hash
