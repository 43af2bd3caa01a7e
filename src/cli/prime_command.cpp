#include "cli/prime_command.h"

#include "cli/jobs.h"

namespace quern::cli {

Options PrimeCommand::shared_options() {
  return Options{{"", "--arithmetic", "KIND", "compute in fp64 or integer (auto: the faster on each device)",
                  [this](Value value) {
                    if (value != "auto" && value != "fp64" && value != "integer")
                      throw Error("expected auto, fp64 or integer");
                    settings_.arithmetic = value;
                  }},
                 {"", "--dir", "DIR", "the folder for checkpoints, results, proofs and work files",
                  [this](Value value) { settings_.folder = std::filesystem::absolute(value.empty() ? "." : value); }}} +
         work_options();
}

Options PrimeCommand::proof_options() {
  return {{"", "--proof", "POWER", "prove the PRP test: 1 to 12, auto, or 0 for no proof", [this](Value value) {
             settings_.always_proves = value == "auto";
             settings_.proof_power = value == "auto" ? std::nullopt : std::optional(integer_in<unsigned>(0, 12)(value));
           }}};
}

Options PrimeCommand::signing_options() {
  return {{"", "--user", "NAME", "the GIMPS user, for result lines", store(settings_.user)},
          {"", "--computer", "NAME", "the computer's name, for result lines", store(settings_.computer)}};
}

Options PrimeCommand::transform_options() {
  return {{"", "--length", "WORDS", "start with a transform of at least this length (the shortest that is safe)",
           store(settings_.min_transform_length, integer_in<u32>(1))},
          {"", "--inject-fault", "K", "flip one bit at iteration K, to see the checks catch it",
           store(settings_.fault_at, integer_in<u64>(0))}};
}

void PrimeCommand::refuse_for(std::string_view work, const Options& others) const {
  for (const Option& option : others)
    if (arguments.has(option.name)) throw Error("{} does not apply to {}; see `quern prime --help`", option.name, work);
}

const PrimeSettings& PrimeCommand::settings() {
  settings_.devices = devices_;
  run_.checkpoint_folder = settings_.folder;
  if (!settings_.folder.empty()) remember_jobs_folder(settings_.folder);
  if (settings_.folder.empty()) settings_.folder = default_results_folder();
  return settings_;
}

void PrimeCommand::print_result(const std::string& line) const {
  if (!line.empty()) print(json_ ? event("result").members_of(line).str() : line);
}

}  // namespace quern::cli
