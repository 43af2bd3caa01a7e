#include <algorithm>

#include "base/text.h"
#include "cli/option_table.h"
#include "cli/values.h"
#include "device/discovery.h"

namespace quern::cli {
namespace {

u64 parse_attack_mode(Value value) {
  if (value.size() == 1 && std::string_view("01367").find(value[0]) != std::string_view::npos)
    return u64(value[0] - '0');
  throw Error("quern has hashcat's attack modes 0, 1, 3, 6 and 7");
}

std::vector<u64> parse_numbers(Value value, u64 maximum) {
  std::vector<u64> numbers;
  for (const std::string_view field : split(value, ',')) numbers.push_back(parse_integer(field, 1, maximum));
  return numbers;
}

std::string devices_by_number(Value value) {
  const device::Inventory all = device::list_devices();
  std::string list;
  for (const u64 number : parse_numbers(value, all.devices.size()))
    list += (list.empty() ? "" : ",") + all.devices[number - 1].id;
  return list;
}

std::string devices_by_type(Value value) {
  const std::vector<u64> types = parse_numbers(value, 3);
  const auto cpus = size_t(std::ranges::count(types, 1));
  return cpus == 0 ? "" : cpus == types.size() ? "cpu" : "all";
}

std::vector<Option> attack_options() {
  return {
      {takes::attack, "-a", "--attack-mode", "N", "0 lists, 1 two lists, 3 masks, 6 list and mask, 7 mask and list",
       [](Options& o, Value v) { o.attack.mode = parse_attack_mode(v); }},
      {takes::attack, "-r", "--rules-file", "FILE", "apply each rule to each candidate; several files multiply",
       [](Options& o, Value v) { o.attack.rule_files.emplace_back(v); }},
      {takes::attack, "-j", "--rule-left", "RULE", "change or reject the words of the left list",
       [](Options& o, Value v) { o.attack.left_rule = v; }},
      {takes::attack, "-k", "--rule-right", "RULE", "change or reject the words of the right list",
       [](Options& o, Value v) { o.attack.right_rule = v; }},
      {takes::attack, "-i", "--increment", "", "try each start of a mask, shortest first",
       [](Options& o, Value) {
         const bool is_second = o.attack.increment != keyspace::Increment::none;
         o.attack.increment = is_second ? keyspace::Increment::from_right : keyspace::Increment::from_left;
       }},
      {takes::attack, "", "--increment-inverse", "", "try each end of a mask, shortest first; also written -ii",
       [](Options& o, Value) { o.attack.increment = keyspace::Increment::from_right; }},
      {takes::attack, "", "--increment-min", "N", "the fewest positions of such a start (1)",
       [](Options& o, Value v) { o.attack.increment_min = parse_integer(v, 1, keyspace::longest_candidate); }},
      {takes::attack, "", "--increment-max", "N", "the most positions of such a start",
       [](Options& o, Value v) { o.attack.increment_max = parse_integer(v, 1, keyspace::longest_candidate); }},
      {takes::attack, "", "--hex-wordlist", "", "read words as hex",
       [](Options& o, Value) { o.attack.hex_words = true; }},
      {takes::attack, "", "--wordlist-autohex-disable", "", "take a word like $HEX[...] as it is",
       [](Options& o, Value) { o.attack.decodes_words = false; }},
  };
}

std::vector<Option> result_options() {
  return {
      {takes::results, "", "--username", "", "each target starts with a user and a colon",
       [](Options& o, Value) { o.find.syntax.username = true; }},
      {takes::results, "", "--potfile-path", "FILE", "the potfile, where solved targets are kept",
       [](Options& o, Value v) { o.find.potfile = v; }},
      {takes::results, "", "--potfile-disable", "", "neither read nor write the potfile",
       [](Options& o, Value) { o.find.uses_potfile = false; }},
      {takes::finding, "", "--show", "", "print the targets that the potfile solves",
       [](Options& o, Value) { o.find.show = true; }},
      {takes::finding, "", "--left", "", "print the targets that the potfile does not solve",
       [](Options& o, Value) { o.find.left = true; }},
      {takes::results, "-o", "--outfile", "FILE", "add the results to this file too",
       [](Options& o, Value v) { o.find.outfile = v; }},
      {takes::results, "", "--outfile-format", "LIST", "1 target, 2 text, 3 text in hex, 5 Unix time, 6 seconds (1,2)",
       [](Options& o, Value v) {
         o.find.fields = parse_numbers(v, 6);
         if (std::ranges::count(o.find.fields, 4) != 0)
           throw Error("quern lacks hashcat's field 4, the position of a hit");
       }},
      {takes::finding, "", "--remove", "", "when the search is over, take solved targets out of their file",
       [](Options& o, Value) { o.find.removes = true; }},
      {takes::finding, "", "--stdout", "", "only print the candidates", [](Options& o, Value) { o.find.lists = true; }},
      {takes::finding, "", "--keyspace", "", "only print the number of candidates",
       [](Options& o, Value) { o.find.counts = true; }},
      {takes::finding, "", "--session", "NAME", "name this search, for --restore",
       [](Options& o, Value v) { o.find.session = v; }},
      {takes::finding, "", "--restore", "", "go on with the search of --session",
       [](Options& o, Value) { o.find.restores = true; }},
  };
}

std::vector<Option> other_spellings() {
  std::vector<Option> options = {
      {takes::hash, "", "--hash-type", "HASH", "", [](Options& o, Value v) { o.hash = v; }},
      {takes::finding, "", "--keep-guessing", "", "", [](Options& o, Value) { o.all = true; }},
      {takes::finding, "", "--runtime", "SECONDS", "", [](Options& o, Value v) { o.run.seconds = parse_seconds(v); }},
      {takes::finding, "", "--status-timer", "SECONDS", "",
       [](Options& o, Value v) { o.status_every = parse_seconds(v); }},
      {takes::finding, "", "--restore-disable", "", "", [](Options& o, Value) { o.saves = false; }},
      {takes::finding, "", "--hwmon-temp-abort", "C", "",
       [](Options& o, Value v) { o.run.throttle.max_celsius = parse_celsius(v); }},
      {takes::finding, "-d", "--backend-devices", "LIST", "",
       [](Options& o, Value v) { o.devices = devices_by_number(v); }},
      {takes::finding, "-D", "--opencl-device-types", "LIST", "",
       [](Options& o, Value v) { o.devices = devices_by_type(v); }},
      {takes::finding, "-w", "--workload-profile", "N", "",
       [](Options& o, Value v) {
         o.run.throttle.slice = std::array{0.002, 0.012, 0.096, 0.48}[parse_integer(v, 1, 4) - 1];
       }},
      {takes::finding, "-O", "--optimized-kernel-enable", "", "", [](Options&, Value) {}},
  };
  // quern already does as these ask.
  for (const char* name :
       {"--force", "--status", "--markov-disable", "--logfile-disable", "--advice-disable", "--hwmon-disable"})
    options.push_back({takes::finding, "", name, "", "", [](Options&, Value) {}});
  return options;
}

}  // namespace

std::vector<Option> hashcat_options() {
  std::vector<Option> options;
  for (const auto& part : {attack_options(), result_options(), other_spellings()})
    options.insert(options.end(), part.begin(), part.end());
  return options;
}

bool is_only_in_hashcat(std::string_view name) {
  constexpr std::string_view starts =
      "-g -t -n -u -T -c -p -b -I -M -S -Y -R -z -V -v --backend- --benchmark --bitmap- --brain- --bridge- "
      "--cpu-affinity "
      "--debug- --deprecated- --dynamic-x --encoding- --example-hashes --generate-rules --hash-info --hccapx- "
      "--hook-threads --identify --induction-dir --kernel- --keyboard- --loopback "
      "--machine-readable --markov- "
      "--metal- --multiply-accel- --nonce-error- --outfile-autohex- --outfile-check- --outfile-json --progress-only "
      "--remove-timer "
      "--restore-file- --scrypt- --segment-size --self-test- --separator --slow-candidates --speed-only --spin-damp "
      "--status-json --stdin-timeout- --truecrypt- --veracrypt-";
  return std::ranges::any_of(split(starts, ' '), [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace quern::cli
