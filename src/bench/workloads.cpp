#include "bench/workloads.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/text.h"
#include "bigmul/shape.h"
#include "gpu/gpu.h"
#include "keyspace/ruled_space.h"
#include "keyspace/sentences.h"
#include "mersenne/pm1_job.h"
#include "pow/padded_commit.h"
#include "pow/puzzles.h"
#include "rainbow/chain_program.h"
#include "rainbow/lookup_job.h"
#include "rainbow/make_job.h"
#include "schemes/catalog.h"
#include "search/find_job.h"
#include "search/iterated_hash.h"
#include "search/near_job.h"
#include "slow/slow_job.h"
#include "tf/tf_job.h"

namespace quern::bench {
namespace {

constexpr std::array<std::string_view, 16> part_names = {"find-pattern", "find-targets", "find-rules", "near-sentences",
                                                         "near-pattern", "chain",        "pow",        "git",
                                                         "table-make",   "table-find",   "prime-test", "prime-wagstaff",
                                                         "prime-stage1", "prime-stage2", "tf",         "tf-integer"};

std::shared_ptr<keyspace::Space> eight_characters() {
  return keyspace::make_space({{keyspace::parse_pattern("?a?{8}", {})}});
}

// The first is the digest of a text that is too long to be met, and the others are random.
std::shared_ptr<targets::Targets> absent_targets(const hash::Expression& hash, u32 count = 1) {
  const auto targets = std::make_shared<targets::Targets>(hash, targets::TargetSyntax{});
  const hash::Salt salt{hash.salt_use() == hash::Expression::SaltUse::text ? "pepper" : ""};
  targets->add(targets::spell_target(hash.reference("not in the space", salt), salt, hash, {}));
  std::mt19937 random(count);
  for (Words words(hash.digest_bytes()); targets->size() < count;) {
    std::generate_n(words.begin(), divide_up<size_t>(words.size(), 4), std::ref(random));
    targets->add(to_hex(to_little_endian(words).substr(0, words.size())));
  }
  return targets;
}

// A short hash soon has a hit, which must not end the measurement.
Workload finding(std::string_view part, const hash::Expression& hash, u32 targets,
                 std::shared_ptr<keyspace::Space> (*space)()) {
  return {part, hash.name(),
          [=](double) { return std::make_unique<search::FindJob>(absent_targets(hash, targets), space(), true); }};
}

// With the costs and the length of password that other programs measure.
void add_stored(const hash::Scheme& scheme, bool has_any_case, u64 max_memory, std::vector<Workload>& all) {
  struct Case {
    std::string_view scheme, label;
    hash::Costs costs;
    size_t length = 7;
    u64 traffic = 0;  // in sizes of its memory
  };
  const std::vector<Case> cases = {{"bcrypt", " 5", {5, 'b'}},
                                   {"md5crypt", "", {}},
                                   {"md5crypt", " 20 B", {}, 20},
                                   {"phpass", "", {11}},
                                   {"sha256crypt", "", {5000}},
                                   {"sha512crypt", "", {5000}},
                                   {"pbkdf2-sha1", "", {1000}},
                                   {"pbkdf2-sha256", "", {1000}},
                                   {"argon2", " 64M t3", {65536, 3, 1, 19, 2}, 7, 8},
                                   {"argon2", " 19M t2", {19456, 2, 1, 19, 2}, 7, 5},
                                   {"scrypt", "", {14, 8, 1}, 7, 2},
                                   {"yescrypt", " j9T", {11, 31}, 7, 2}};
  std::vector<Case> own;
  std::ranges::copy_if(cases, std::back_inserter(own), [&](const Case& one) { return one.scheme == scheme.name; });
  if (own.empty() && has_any_case)
    own.push_back({scheme.name, "",
                   scheme.name.starts_with("pbkdf2") ? hash::Costs{1000}
                   : scheme.native                   ? hash::Costs{5, 'b'}
                                                     : scheme.usual});
  for (const Case& one : own) {
    const hash::Salt salt{Bytes(scheme.usual_salt_bytes, 's'), &scheme, one.costs, u32(scheme.key_bytes)};
    const auto make = [=, &scheme](double) {
      const auto targets =
          std::make_shared<targets::Targets>(hash::Expression(scheme, scheme.forms[0]), targets::TargetSyntax{});
      targets->add(schemes::write_form(schemes::form_for(salt), {salt, Bytes(scheme.key_bytes, '\0')}));
      return std::make_unique<slow::SlowJob>(
          targets, slow::cost_classes_of(targets),
          keyspace::make_space({{keyspace::parse_pattern(fmt::format("?a?{{{}}}", one.length), {})}}),
          slow::SlowOptions{.max_memory = max_memory});
    };
    const u32 passes = scheme.recorded ? scheme.recorded->steps(one.costs) : 0;
    all.push_back({"find-pattern", scheme.name + std::string(one.label), make, one.traffic != 0 ? 2.5 : 1.5,
                   Timing::steady, "hashes", 1, passes, one.traffic * schemes::scratch_bytes(salt), ~u64(0)});
  }
}

// The commonest kind of rule: a change to the word, and then a number.
std::shared_ptr<keyspace::Space> ruled_words() {
  std::vector<Words> rules;
  for (const char* first : {":", "c", "u", "r", "T3"})
    for (const char* second : {":", "]", "sa@", "^1"})
      for (int number = 0; number < 100; ++number)
        rules.push_back(keyspace::parse_rule(fmt::format("{}{}${}${}", first, second, number / 10, number % 10)));
  return keyspace::make_space({{keyspace::parse_pattern("?l?{8}", {})}, std::make_shared<keyspace::RuleSet>(rules)});
}

void add_nearing(const hash::Expression& hash, const gpu::DeviceInfo& device, std::vector<Workload>& all) {
  const search::NearGoal goal{hash, hash.reference("bench")};
  const keyspace::SentenceRules rules{{"barley", "grindstone", "millrace", "millstone", "oats", "quern", "windmill"}};
  all.push_back({"near-sentences", hash.name(), [=](double) {
                   return std::make_unique<search::NearJob>(goal, std::make_shared<keyspace::SentenceSpace>(rules));
                 }});
  all.push_back({"near-pattern", hash.name(),
                 [=](double) { return std::make_unique<search::NearJob>(goal, eight_characters()); }});
  if (!hash.is_lone_block_hash()) return;
  const u32 rows = device.compute_units * (device.is_gpu ? 2048 : 256);
  all.push_back(
      {"chain", hash.name(), [=](double) { return std::make_unique<search::ChainJob>(hash.outer(), rows, ~u64(0)); }});
  all.back().units_a_position = rows;
}

// For SHA-1, a stamp; for SHA-256, the lowest of a SHAllenge.
void add_proofs_of_work(const hash::Expression& hash, std::vector<Workload>& all) {
  pow::Difficulty hopeless(hash.digest_bytes());
  hopeless.ask_leading_zeros(96);
  all.push_back({"pow", hash.name(), [=](double) {
                   const bool is_stamp = hash.name() == "sha1";
                   const keyspace::Pattern pattern =
                       is_stamp ? pow::stamp_pattern("miller@example.org", 96, 0) : pow::shallenge_pattern("miller");
                   return std::make_unique<pow::PowJob>(
                       pow::Puzzle{hash, is_stamp ? hopeless : pow::Difficulty(hash.digest_bytes()),
                                   keyspace::make_space({{pattern}})},
                       pow::Wanted::any);
                 }});
  const std::string commit = fmt::format("tree {0}\nauthor {1}\ncommitter {1}\n\nGrind the oats\n",
                                         to_hex(hash.reference("")), "Miller <miller@example.org> 1700000000 +0000");
  all.push_back({"git", hash.name(), [=](double) {
                   return std::make_unique<pow::PowJob>(pow::PaddedCommit(commit, hash.outer()).puzzle(hopeless),
                                                        pow::Wanted::any);
                 }});
}

// In a file without a name, so that nothing is left behind. It stays open until the process ends.
std::shared_ptr<rainbow::TableFile> table_of_one_chain(const rainbow::TableSpec& spec) {
  const rainbow::Chain chain{0, spec.keyspace->end_of(spec.chain_from(0))};
  const int file = memfd_create("table", MFD_CLOEXEC);
  if (write(file, &chain, sizeof chain) != sizeof chain) throw Error("a table cannot be kept in memory");
  return std::make_shared<rainbow::TableFile>(fmt::format("/proc/self/fd/{}", file), spec);
}

// A target's walks have half the square of the chains' length in steps.
void add_tables(const hash::Expression& hash, const gpu::DeviceInfo& device, std::vector<Workload>& all) {
  const auto keyspace = std::make_shared<rainbow::Keyspace>(hash, rainbow::table_charset("ascii-32-95"), 1, 8);
  const auto make = [=](double) {
    return std::make_unique<rainbow::MakeTableJob>(
        table_spec(keyspace, 0, device.is_gpu ? 200'000 : 20'000, 1ul << 36, "0"), ".", nullptr);
  };
  const auto look_up = [=](double seconds) {
    constexpr u32 targets = 4;
    const double length = std::sqrt(2 * seconds * expected_steps_a_second(*keyspace, device) / targets);
    const rainbow::TableSpec spec =
        table_spec(keyspace, 0, u64(std::clamp<double>(length, 64, rainbow::longest_chain)), 1, "0");
    return std::make_unique<rainbow::TableLookupJob>(absent_targets(hash, targets),
                                                     rainbow::TableFiles{table_of_one_chain(spec)});
  };
  all.push_back({"table-make", hash.name(), make, 1.5, Timing::steady, "steps"});
  all.push_back({"table-find", hash.name(), look_up, 1, Timing::whole_job, "steps"});
}

// From `first` on, as if resumed. A small residue of stage 1 spares the host that stage's GCD.
std::unique_ptr<runner::Job> stage_2_from(u64 first, const mersenne::Pm1Request& request, u64 max_memory) {
  auto job = std::make_unique<mersenne::Pm1Job>(request, mersenne::PrimeTest{.max_memory = max_memory});
  const u64 start = job->plan().end_of_stage_1();
  job->restore(encode(
      mersenne::TestState{0, start, bigmul::at_hand(3), start + first - job->plan().bounds.b1, bigmul::at_hand(1)},
      request.exponent));
  return job;
}

// Each of a product's two passes reads and writes every word. One of stage 2 reads two spectra too, and covers at most
// two primes.
void add_primes(const gpu::DeviceInfo& device, std::vector<Workload>& all) {
  const bool is_large = device.is_gpu && device.memory_bytes > u64(3) << 30;
  const u32 p = is_large ? 136'279'841 : 216'091;
  const u64 bytes = sizeof(double) * bigmul::length_for(p).value();
  const auto add = [&](std::string_view part, char sign, std::string_view unit, const auto& make) {
    all.push_back({part, fmt::format("2^{}{}1", p, sign), make, 1, Timing::steady, unit, 1, 1, 4 * bytes, bytes});
  };
  const auto test = [p](bool is_plus) {
    return [=](double) {
      return std::make_unique<mersenne::PrimeJob>(mersenne::PrimeTest{
          .exponent = p, .is_plus = is_plus, .factors = is_plus ? std::vector<Big>{3} : std::vector<Big>{}});
    };
  };
  constexpr u64 b1 = 1'000'000, b2 = 30'000'000;
  add("prime-test", '-', "squarings", test(false));
  add("prime-wagstaff", '+', "squarings", test(true));
  add("prime-stage1", '-', "steps", [=](double) {
    return std::make_unique<mersenne::Pm1Job>(mersenne::Pm1Request{p, b1, b1});
  });
  // Without a card, a full table would take longer to make than all the rest.
  add("prime-stage2", '-', "primes", [=](double) {
    return stage_2_from(b2 / 2, {p, b1, b2}, is_large ? ~u64(0) : 32 * bytes);
  });
  std::tie(all.back().default_seconds, all.back().units_a_position, all.back().traffic) =
      std::tuple(2.5, 1 / std::log(b2 / 2), 3 * bytes);
}

// With the faster arithmetic, and with that of cards which have few FP64 units.
void add_trial_factoring(std::vector<Workload>& all) {
  const tf::WitnessRule rule({136'279'841, 74, 75});
  const double credit_a_position = rule.range().ghz_days() / tf::TfJob(rule).size().get_d();
  for (const std::optional<tf::Form> form : {std::optional<tf::Form>(), {tf::Form::integer}})
    all.push_back({.part = form ? "tf-integer" : "tf",
                   .subject = "2^136279841-1",
                   .make_job = [=](double) { return std::make_unique<tf::TfJob>(rule, tf::TfOptions{form}); },
                   .default_seconds = 1,
                   .timing = Timing::steady,
                   .unit = "GHz-days",
                   .units_a_position = credit_a_position,
                   .has_own_kernels = true});
}

std::vector<Workload> all_workloads(const std::optional<hash::Expression>& chosen, device::Device& device,
                                    u64 max_memory) {
  // The chosen hash if it suits, and otherwise the usual ones.
  const auto hashes = [&](bool suits, std::vector<std::string> fallback) {
    if (chosen) return suits ? std::vector{*chosen} : std::vector<hash::Expression>{};
    return std::vector<hash::Expression>(fallback.begin(), fallback.end());
  };
  std::vector<std::string> every_hash;
  for (const hash::Hash& hash : hash::all_hashes()) every_hash.push_back(hash.name);
  every_hash.insert(every_hash.end(), {"joaat", "fnv1a-64"});
  const bool is_plain = chosen && chosen->salt_use() == hash::Expression::SaltUse::none;
  const bool is_wide = is_plain && chosen->digest_bytes() >= 8;

  std::vector<Workload> all;
  for (const hash::Expression& hash : hashes(chosen && !chosen->is_stored(), every_hash)) {
    all.push_back(finding("find-pattern", hash, 1, eight_characters));
    if (hash.salt_use() == hash::Expression::SaltUse::none && hash.digest_bytes() >= 16)
      add_nearing(hash, device.info(), all);
  }
  for (const hash::Scheme& scheme : schemes::all_schemes()) {
    const bool is_chosen = chosen && chosen->scheme() == &scheme;
    if (is_chosen && scheme.unsalted)
      all.push_back(finding("find-pattern", scheme.salted.value_or(*scheme.unsalted), 1, eight_characters));
    else if (is_chosen || !chosen || chosen->name() == "auto")
      add_stored(scheme, is_chosen, max_memory, all);
  }
  for (const hash::Expression& hash : hashes(is_wide, {"md5", "fnv1a-64"}))
    all.push_back(finding("find-targets", hash, 1'000'000, eight_characters));
  for (const hash::Expression& hash : hashes(is_plain && !chosen->constants(), {"md5"}))
    all.push_back(finding("find-rules", hash, 1, ruled_words));
  for (const hash::Expression& hash :
       hashes(chosen && (chosen->name() == "sha1" || chosen->name() == "sha256"), {"sha1", "sha256"}))
    add_proofs_of_work(hash, all);
  for (const hash::Expression& hash : hashes(is_wide, {"md5"})) add_tables(hash, device.info(), all);
  if (!chosen && (device.gpu() == nullptr || device.gpu()->limits().has_doubles)) add_primes(device.info(), all);
  if (!chosen) add_trial_factoring(all);
  return all;
}

}  // namespace

std::vector<Workload> choose_workloads(const std::vector<std::string>& parts,
                                       const std::optional<hash::Expression>& hash, device::Device& device,
                                       u64 max_memory) {
  const auto means = [](const std::string& word, std::string_view part) {
    return part == word || part.starts_with(word + '-');
  };
  for (const std::string& word : parts)
    if (std::ranges::none_of(part_names, [&](std::string_view part) { return means(word, part); }))
      throw Error("'{:.100}' is not a part; they are {}", printable(word), fmt::join(part_names, ", "));
  std::vector<Workload> chosen = all_workloads(hash, device, max_memory);
  std::erase_if(chosen, [&](const Workload& work) {
    return !parts.empty() &&
           std::ranges::none_of(parts, [&](const std::string& word) { return means(word, work.part); });
  });
  return chosen;
}

}  // namespace quern::bench
