#include "api/tf.h"

#include <map>
#include <random>

#include "base/text.h"
#include "mersenne/number.h"
#include "tf/check.h"

namespace quern::detail {
namespace {

// A month's work must not be refused for bad luck, and the audits have tested a far larger sample.
constexpr double chance_of_false_alarm = 1e-9;

std::vector<std::string> in_decimal(const std::vector<Big>& numbers) {
  std::vector<std::string> texts;
  for (const Big& number : numbers) texts.push_back(number.get_str());
  return texts;
}

class WitnessCheck {
 public:
  WitnessCheck(const v1::WitnessRequest& request, const v1::RunOptions& options, v1::WitnessOutcome& outcome)
      : request_(request), outcome_(outcome), run_(options, outcome), seed_(options.seed) {}

  void run() {
    run_.guard([&] {
      if (run_.options().shard || run_.options().mpi) throw Error("witnesses are checked by one process");
      run_.settings.jobs_folder.reset();
      for (const Path& path : request_.files) read(path);
      for (const auto& [job, indices] : group([](const tf::Range& range) { return range.asked_ks(); }))
        if (const auto objection = objection_to_count(files_at(indices), tf::chance_of_false_rejection))
          for (const size_t index : indices) verdicts_[index].rejection = "with the other shards, " + *objection;
      for (size_t index = 0; index < verdicts_.size(); ++index) {
        if (!verdicts_[index].rejection && !redo_classes(*files_[index], verdicts_[index])) return;
        outcome_.verdicts.push_back(verdicts_[index]);
      }
      for (const auto& [job, indices] : group([](const tf::Range& range) { return range.all_ks(); }))
        join(files_at(indices));
    });
  }

 private:
  void read(const Path& path) {
    v1::WitnessVerdict& verdict = verdicts_.emplace_back(v1::WitnessVerdict{path});
    std::optional<tf::WitnessFile>& file = files_.emplace_back();
    try {
      file = tf::read_witnesses(path);
    } catch (const tf::BadWitnesses& flaw) {
      verdict.rejection = flaw.what();
      return;
    }
    const tf::Range& range = file->rule.range();
    verdict = {path,
               objection_to_count(files_at({files_.size() - 1}), tf::chance_of_false_rejection),
               range.name(),
               range.exponent,
               range.low_bits,
               range.high_bits,
               range.is_whole(),
               file->witnesses.size(),
               file->rule.expected(),
               unsigned(range.classes().size()),
               0,
               in_decimal(tf::factors_among(range.exponent, file->witnesses))};
  }

  // The parts that have not been rejected, each once, by their two powers and by these k.
  std::map<std::string, std::vector<size_t>> group(Interval (*ks_of)(const tf::Range&)) const {
    std::map<std::string, std::vector<size_t>> groups;
    std::set<std::string> seen;
    for (size_t index = 0; index < files_.size(); ++index) {
      if (verdicts_[index].rejection || verdicts_[index].is_whole || !seen.insert(verdicts_[index].range).second)
        continue;
      const tf::Range& range = files_[index]->rule.range();
      groups[tf::Range{range.exponent, range.low_bits, range.high_bits, ks_of(range)}.name()].push_back(index);
    }
    return groups;
  }

  std::vector<const tf::WitnessFile*> files_at(const std::vector<size_t>& indices) const {
    std::vector<const tf::WitnessFile*> files;
    for (const size_t index : indices) files.push_back(&*files_[index]);
    return files;
  }

  // False if it was stopped.
  bool redo_classes(const tf::WitnessFile& file, v1::WitnessVerdict& verdict) {
    std::random_device entropy;
    const std::vector<u32> classes =
        classes_to_redo(file, request_.classes, seed_.value_or(std::uniform_int_distribution<u64>()(entropy)));
    if (classes.empty()) return true;
    tf::TfJob job(file.rule, {tf::form_named(request_.settings.arithmetic, verdict.high_bits), classes});
    if (devices_.empty()) devices_ = run_.open_devices(request_.settings.devices);
    run_.run(job, devices_);
    if (!run_.has_come_to_its_end()) return false;
    verdict.classes_redone = unsigned(classes.size());
    for (const Big& q : job.witnesses())
      if (!std::ranges::binary_search(file.witnesses, q))
        verdict.rejection = fmt::format("it lacks the {} {}, so its class was not done",
                                        tf::residue_of(verdict.exponent, q) == 1 ? "factor" : "witness", q.get_str());
    return true;
  }

  void join(const std::vector<const tf::WitnessFile*>& parts) {
    const std::optional<tf::Range> whole = whole_of(parts);
    if (!whole) return;
    std::set<Big> witnesses;
    for (const tf::WitnessFile* part : parts) witnesses.insert(part->witnesses.begin(), part->witnesses.end());
    const gimps::TfResult result{*whole, tf::factors_among(whole->exponent, {witnesses.begin(), witnesses.end()})};
    outcome_.results.push_back(gimps::signed_result(result, request_.settings.user, request_.settings.computer));
  }

  const v1::WitnessRequest& request_;
  v1::WitnessOutcome& outcome_;
  PublicRun run_;
  std::optional<u64> seed_;
  Devices devices_;
  std::vector<std::optional<tf::WitnessFile>> files_;
  std::vector<v1::WitnessVerdict> verdicts_;
};

}  // namespace

void run_tf(tf::TfJob& job, const Devices& devices, const Path& folder, PublicRun& run, v1::TfOutcome& outcome,
            const std::function<void(const gimps::TfResult&)>& store) {
  const tf::Range& range = job.rule().range();
  outcome.exponent = range.exponent;
  outcome.low_bits = range.low_bits;
  outcome.high_bits = range.high_bits;
  outcome.ghz_days = range.ghz_days();
  outcome.expected_witnesses = job.rule().expected();
  outcome.is_whole = range.is_whole();
  run.settings.seed.reset();  // nothing here is random, and it would make another job
  run.note()(fmt::format("trial factoring {}: {:.3g} GHz-days", range.name(), outcome.ghz_days));
  // Better now than after days of work.
  if (!folder.empty() && run.is_leader()) make_folder(folder / "proof");

  std::set<Big> factors;
  job.deliver_to([&](std::span<const Big> witnesses) {
    outcome.witnesses += witnesses.size();
    for (const Big& factor : tf::factors_among(range.exponent, {witnesses.begin(), witnesses.end()})) {
      factors.insert(factor);
      outcome.factors = in_decimal({factors.begin(), factors.end()});
      run.note()("found the factor " + factor.get_str());
    }
  });
  const auto finish = [&] {
    if (!run.has_come_to_its_end()) return true;
    const tf::WitnessFile file{job.rule(), job.witnesses()};
    if (const auto objection = tf::objection_to_count(std::array{&file}, chance_of_false_alarm))
      throw Error("{}; a device has lost work, so start again with --fresh", *objection);
    if (!folder.empty()) {
      make_folder(folder / "proof");
      replace_file(outcome.witness_file = folder / "proof" / file.name(), file.text(), by_umask);
      run.note()("the witnesses are in " + name_of(outcome.witness_file));
    }
    store({range, {factors.begin(), factors.end()}});
    return true;
  };
  run.run(job, devices, {.finish = finish});
}

}  // namespace quern::detail

namespace quern::v1 {

std::uint32_t parse_tf_exponent(std::string_view text) {
  return mersenne::parse_exponent(text, false, tf::max_exponent);
}

TfOutcome trial_factor(const TfRequest& request, const RunOptions& options) {
  TfOutcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  const PrimeSettings& settings = request.settings;
  run.guard([&] {
    const tf::Range range{parse_tf_exponent(std::to_string(request.exponent)),
                          request.low_bits,
                          request.high_bits,
                          request.k_range.empty() ? std::nullopt : std::optional(tf::parse_k_range(request.k_range)),
                          run.shard().index,
                          run.shard().count};
    const tf::WitnessRule rule(range);
    tf::TfJob job(rule, {tf::form_named(settings.arithmetic, range.high_bits)});
    run_tf(job, run.open_devices(settings.devices), settings.folder, run, outcome, [&](const gimps::TfResult& result) {
      outcome.result = gimps::signed_result(result, settings.user, settings.computer);
      // A server might take a part's "no factor" for the whole's.
      if (!settings.folder.empty() && (range.is_whole() || !result.factors.empty()))
        gimps::keep_result(settings.folder, outcome.result);
    });
  });
  return outcome;
}

bool is_witness_file(const std::filesystem::path& file) {
  return detail::at_boundary([&] { return tf::is_witness_file(file); });
}

WitnessOutcome verify_witnesses(const WitnessRequest& request, const RunOptions& options) {
  WitnessOutcome outcome;
  detail::WitnessCheck(request, options, outcome).run();
  return outcome;
}

}  // namespace quern::v1
