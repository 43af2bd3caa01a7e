#include "targets/problem.h"

#include <algorithm>
#include <future>
#include <utility>

#include "base/text.h"
#include "targets/list_reader.h"
#include "targets/numerals.h"

namespace quern::targets {
namespace {

// The hashes beside known names may be in either base, whatever the targets are in.
bool gives(std::string_view name, std::string_view number, const Targets& targets, bool decimal) {
  const hash::Expression& hash = targets.expression();
  if (hash.needs_salt() || name.size() > longest_name) return false;
  const size_t digits = std::min(number.find(':'), number.size()), wanted = 2 * hash.digest_bytes();
  const std::string zeros(decimal || has_hex_prefix(number) || digits > wanted ? 0 : wanted - digits, '0');
  const TargetLine target =
      parse_target(zeros + std::string(number), hash, {.decimal = decimal, .mask = targets.syntax().mask});
  if (!target.problem.empty()) return false;
  Bytes digest = hash.reference(name, target.salt);
  std::ranges::transform(digest, target.mask, digest.begin(), std::bit_and<char>());
  return digest == target.digest;
}

ListFormat format_of(const Targets& targets, Holds holds) {
  return {holds, &targets.expression(), targets.syntax(), [&targets](std::string_view number, std::string_view name) {
            return gives(name, number, targets, false) || gives(name, number, targets, true);
          }};
}

ListFormat format_of_targets(const Targets& targets, bool has_names) {
  const bool has_rows = has_names && !targets.expression().needs_salt();
  return format_of(targets, has_rows ? Holds::targets_and_names : Holds::targets);
}

// Lists of millions are nearly always of these, which need no parser, and are added many at a time by another
// thread, while this one reads on.
class BareDigests {
 public:
  BareDigests(Targets& targets, const Path& path)
      : targets_(targets),
        width_(takes_bare_digests(targets.expression(), targets.syntax()) ? targets.expression().digest_bytes() : 0),
        batch_((1 << 19) / std::max<size_t>(width_, 1) * width_, '\0') {
    if (std::error_code unknown; is_file_on_disk(path))
      expected_ = std::min<u64>(std::filesystem::file_size(path, unknown) / (2 * width_ + 1), 1 << 25);
  }

  bool take(const Row& row) {
    if (width_ == 0 || row.target.size() != 2 * width_ || row.account.user || row.is_from_ldif ||
        !from_hex(row.target, &batch_[used_]))
      return false;
    if ((used_ += width_) < batch_.size()) return true;
    if (adding_.valid()) adding_.get();
    adding_ = std::async(std::launch::async, [this, digests = batch_, expected = std::exchange(expected_, 0)] {
      targets_.add_bare(digests, expected);
    });
    used_ = 0;
    return true;
  }

  // Before anything else looks at the targets.
  void flush() {
    if (adding_.valid()) adding_.get();
    if (used_ != 0) targets_.add_bare({batch_.data(), std::exchange(used_, 0)}, 0);
  }

 private:
  Targets& targets_;
  size_t width_, used_ = 0, expected_ = 0;
  Bytes batch_;
  std::future<void> adding_;
};

class ProblemReader {
 public:
  ProblemReader(const ProblemRequest& request, const TargetSyntax& syntax, const Warn& warn)
      : request_(request), warn_(warn), targets_(std::make_shared<Targets>(request.hash, syntax)) {}

  Problem read() {
    for (size_t index = 0; const std::string& line : request_.lines) {
      try {
        add_target({line, ""});
        if (targets_->size() == 0) throw BadLine("it is an account with no hash");
      } catch (const BadLine& error) {
        if (request_.lines.size() == 1) throw BadTarget("{}", error.what());
        throw BadTarget("target {}, '{:.130}': {}", index, printable(line), error.what());
      }
      ++index;
    }
    for (const Path& path : request_.files) {
      const u32 before = targets_->size();
      read_targets(path);
      refuse_decimals(path, before);
      if (targets_->size() == 0)
        throw Error("{} has no target{}{}", name_of(path),
                    request_.hash.name() == "auto" ? "" : " for " + request_.hash.name(),
                    problem_.names.size() != 0 ? "; a target is a row with no name" : "");
    }
    for (const Path& path : request_.known) read_list(path, format_of(*targets_, Holds::names), warn_);
    if (std::optional<Targets> plain = targets_->with_plain_hash())
      problem_.targets = std::make_shared<Targets>(std::move(*plain));
    return std::move(problem_);
  }

 private:
  // Without -m, a file of bare digests would give the same warning for each line, and then an error.
  void read_targets(const Path& path) {
    const bool holds_back = request_.hash.is_stored() && request_.hash.scheme() == nullptr;
    std::vector<std::string> held;
    read_list(path, format_of_targets(*targets_, request_.has_names),
              holds_back ? [&](const std::string& text) { held.push_back(text); } : warn_);
    if (targets_->size() == 0 && !held.empty())
      throw Error("{}", held[0].substr(0, held[0].rfind("; the line is skipped")));
    std::ranges::for_each(held, warn_);
    if (targets_->size() == 0 && counts_.shadowed != 0)
      throw Error("{} has no hashes: they are in the shadow file, so give that", name_of(path));
    if (targets_->size() == 0 && problem_.locked + problem_.without_password != 0 && problem_.skipped_targets == 0)
      throw Error("{} has no hashes: {} accounts are locked, and {} have no password", name_of(path), problem_.locked,
                  problem_.without_password);
    if (counts_.with_lm != 0)
      warn_(fmt::format("{} of the accounts in {} have an LM hash too, which is very weak; only NT hashes are searched",
                        counts_.with_lm, name_of(path)));
  }

  TargetLine parse(const Row& row) const {
    TargetLine line = parse_row(row, request_.hash, targets_->syntax());
    if (row.account.user && (row.is_from_ldif || request_.hash.is_stored()) && !line.problem.empty())
      line.problem = fmt::format("for {:.60}, {}", printable(*row.account.user), line.problem);
    return line;
  }

  void count_lack(const TargetLine& line) {
    counts_.shadowed += size_t(line.lack == TargetLine::Lack::shadow);
    ++(line.lack == TargetLine::Lack::password ? problem_.without_password : problem_.locked);
    if (line.lack == TargetLine::Lack::password && problem_.without_password <= 20) warn_(line.problem + " at all");
  }

  void add_target(const Row& row) {
    const std::string_view text = row.target;
    const TargetLine line = parse(row);
    problem_.has_system_files |= line.is_of_the_system || row.is_from_ldif;
    if (line.lack != TargetLine::Lack::nothing) return count_lack(line);
    counts_.with_lm += size_t(line.has_lm_hash);
    if (!line.problem.empty() && !targets_->syntax().decimal && request_.hash.digest_bytes() <= 8) {
      TargetSyntax in_decimal = targets_->syntax();
      in_decimal.decimal = true;
      counts_.only_decimal += size_t(parse_target(text, request_.hash, in_decimal).problem.empty());
    }
    if (request_.only_whole && line.problem.empty() &&
        (!is_whole(line.mask) || line.salt.bytes.find_first_not_of('\0') != Bytes::npos))
      throw BadLine("a table needs a whole digest, with no seed");
    counts_.with_0x += size_t(has_hex_prefix(text));
    targets_->add(line);
    problem_.accounts += size_t(line.account.user.has_value());
  }

  // Some rows are checked, since a wrong choice of hash would otherwise look like bad luck.
  void add_name(const Row& row) {
    if (row.name.size() > longest_name) {
      ++counts_.too_long;
      throw BadLine("a name may have {} bytes", longest_name);
    }
    problem_.names.add(row.name);
    if (row.target.empty() || request_.hash.needs_salt() || (++counts_.named > 64 && counts_.named % 256 != 0)) return;
    ++(gives(row.name, row.target, *targets_, false)  ? counts_.in_hex
       : gives(row.name, row.target, *targets_, true) ? counts_.in_decimal
                                                      : counts_.wrong);
  }

  void read_list(const Path& path, const ListFormat& format, const Warn& warn) {
    counts_ = {};
    BareDigests bare(*targets_, path);
    const size_t bad = for_each_row(path, format, warn, [&](const Row& row) {
      if (!row.name.empty()) return add_name(row);
      if (format.holds == Holds::names || bare.take(row)) return;
      bare.flush();
      add_target(row);
    });
    bare.flush();
    if (counts_.wrong > counts_.in_hex + counts_.in_decimal)
      warn_(fmt::format("most names in {} do not give their hashes with {}; see `quern hash --identify`", name_of(path),
                        request_.hash.name()));
    const size_t names = format.holds == Holds::names ? bad : counts_.too_long;
    problem_.skipped_names += names;
    problem_.skipped_targets += bad - names;
  }

  // Some numbers of a decimal list have just as many digits as a digest in hex, and would be searched as such.
  void refuse_decimals(const Path& path, u32 first) const {
    if (targets_->syntax().decimal || counts_.only_decimal + counts_.in_decimal == 0) return;
    size_t only_hex = counts_.in_hex + counts_.with_0x;
    for (u32 target = first; target < targets_->size(); ++target) {
      const std::string digits = to_hex(targets_->digest(target));
      only_hex += size_t(digits[0] == '0' || !is_all(digits, decimal_digits));
    }
    if (counts_.only_decimal > only_hex || (only_hex == 0 && targets_->size() > first))
      throw Error("the hashes in {} look decimal; give --decimal, or if they are hex, write each with 0x",
                  name_of(path));
  }

  struct Counts {
    size_t named = 0, too_long = 0, in_hex = 0, in_decimal = 0,
           wrong = 0;                      // rows with names, and what checking some has shown
    size_t with_0x = 0, only_decimal = 0;  // targets that cannot be decimal, or only that
    size_t shadowed = 0, with_lm = 0;
  };

  const ProblemRequest& request_;
  const Warn& warn_;
  std::shared_ptr<Targets> targets_;
  Problem problem_{.targets = targets_, .has_names = request_.has_names};
  Counts counts_;  // of one file
};

}  // namespace

Problem read_problem(const ProblemRequest& request, const Warn& warn) {
  TargetSyntax syntax = request.syntax;
  if (request.digest_mask && request.hash.is_stored() && !request.hash.name().starts_with("pbkdf2"))
    throw Error("--digest-mask is for digests, whose hash -m names, and not for stored password hashes");
  if (request.digest_mask) syntax.mask = parse_digest(*request.digest_mask, hash::Expression(request.hash.outer()));
  return ProblemReader(request, syntax, warn).read();
}

void remove_targets(const Path& path, const Problem& problem, const std::function<bool(u32)>& goes) {
  std::optional<u32> target;
  std::vector<std::optional<u32>> held;
  for_each_row(
      path, format_of_targets(*problem.targets, problem.has_names), [](const std::string&) {},
      [&](const Row& row) { target = row.name.empty() ? problem.targets->number_of(row.target) : std::nullopt; },
      [&](size_t lines) { held.insert(held.end(), lines, std::exchange(target, std::nullopt)); });
  size_t next = 0;
  rewrite_lines(path, [&](std::string_view line) {
    const auto returns = size_t(std::ranges::count(line, '\r'));
    target = next + returns < held.size() && held[next] == held[next + returns] ? held[next] : std::nullopt;
    next += returns + 1;
    return target && goes(*target) ? std::nullopt : std::optional(std::string(line));
  });
}

}  // namespace quern::targets
