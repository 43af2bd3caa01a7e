// A scheme is a way in which systems store passwords: a string that names its hash, its costs and its salt. This is all
// that quern knows of one. Each has a file in src/schemes.
#pragma once

#include <optional>

#include "hash/expression.h"
#include "ir/native.h"

namespace quern::hash {

// One spelling of a scheme's hashes, such as "$5$rounds=<rounds>$<salt>$<digest crypt64>". See schemes/form.h.
struct Form {
  std::string pattern;
  std::string_view names{};      // more names for -m, such as hashcat's mode, with spaces between them
  std::optional<Costs> costs{};  // for those that the pattern lacks, unless they are the usual ones
  bool needs_name = false;       // without -m, it is taken for another scheme
};

// What one row of a launch hashes.
struct Pair {
  SymbolicBytes password, salt;
};

// Work that is recorded in the IR. A row's state starts with its digest, as Digest::halves has it.
struct RecordedWork {
  std::function<void(ir::Program& program, const Pair& pair)> start;
  // Takes `count` steps, from number `first` on. Null if there are none.
  std::function<void(ir::Program& program, const Pair& pair, Value first, Value count)> loop{};
  std::function<u32(const Costs& costs)> steps = [](const Costs&) { return 0u; };
  std::function<u32(size_t longest_password)> state_words{};
  // The loop is faster with its lengths as constants, for passwords of fewer bytes than this.
  size_t specializes_below = 0;
  bool reads_utf16 = false;            // it gets the password so
  std::function<Words()> constants{};  // for the table of that name
};

// One run of a native loop. Its inputs are the first step, the number of steps, and then `costs`. Row r reads its words
// from table 0, and leaves its result in the state, each at r times its size.
struct Phase {
  Words costs;
  u32 steps;
  u32 input_words, result_words;  // of a row, as is the next
  u64 scratch_words;
  u32 rows = 1;     // that one hash takes
  u32 segment = 0;  // if they must wait for each other: the steps after which a launch ends
};

// Work with a loop that is written by hand. The host starts and finishes each phase.
struct NativeWork {
  std::shared_ptr<const ir::Native> loop;
  std::function<std::vector<Phase>(const Costs& costs)> phases;
  // Fills in the input, and returns what `finish` needs of it.
  std::function<Bytes(std::string_view password, const Salt& salt, size_t phase, std::span<u32> input)> start;
  // The digest, or the next phase's password.
  std::function<Bytes(const Bytes& kept, const Salt& salt, size_t phase, std::span<const u32> result)> finish;
  std::function<Words()> constants{};
};

struct Scheme {
  std::string name;
  const Hash* hash;  // whose digest it stores, or else any

  std::vector<Form> forms;
  std::vector<std::string_view> cost_names{};
  Costs usual{}, cheapest{};  // for new hashes, and for tests
  size_t usual_salt_bytes = 0, key_bytes = 0;
  bool has_any_key_bytes = false;
  std::vector<u8> digest_order{};  // which byte of the digest each stored one is, if they are shuffled
  // Why no such hash can be, or nothing.
  std::function<std::string(const Salt& salt)> objection = [](const Salt&) { return ""; };

  // No other password can have been stored.
  size_t longest_password = ~size_t(0);
  bool takes_zero_bytes = true;

  // By other people's code, which shares nothing with the work below.
  std::function<Bytes(std::string_view password, const Salt& salt)> reference{};
  // About what that takes. Searches take the cheapest hashes first, so checkpoints rely on it.
  std::function<double(const Salt& salt)> seconds{};

  std::optional<RecordedWork> recorded{};
  std::optional<NativeWork> native{};
  // A fast hash is searched much faster as one of these, if a file has no other.
  std::optional<Expression> unsalted{}, salted{};

  bool takes(std::string_view password) const {
    return password.size() <= longest_password && (takes_zero_bytes || password.find('\0') == std::string_view::npos);
  }
};

}  // namespace quern::hash
