#include "search/selftest.h"

#include "cli/commands.h"
#include "cli/long_command.h"

namespace quern::cli {

std::vector<hash::Expression> chosen_hashes(const Options& options) {
  if (const auto chosen = hash_of(options)) return {*chosen};
  std::vector<hash::Expression> all;
  for (const hash::Hash& hash : hash::all_hashes()) all.emplace_back(hash);
  return all;
}

int run_selftest(const Options& options) {
  static constexpr std::array<size_t, 13> around_padding = {0, 1, 3, 54, 55, 56, 63, 64, 65, 119, 120, 128, 300};
  static constexpr std::array<size_t, 3> grid_lengths = {55, 56, 119};
  bool all_passed = true;
  for (const runner::MonitoredDevice& monitored : open_equipment(options, "all")) {
    device::Device& device = *monitored.device;
    const auto check = [&](const hash::Expression& hash, std::string_view what, const std::function<void()>& run) {
      std::optional<std::string> failure;
      try {
        run();
      } catch (const DeviceError& error) {
        failure = error.what();
      }
      all_passed &= !failure;
      Json object = event("check")
                        .text("device", device.info().id)
                        .text("hash", hash.name())
                        .text("check", what)
                        .flag("passed", !failure);
      if (failure) object.text("reason", *failure);
      print(options.json ? object.str()
                         : fmt::format("{:<10}{:<12}{:<16}{}", device.info().id, hash.name(), what,
                                       failure ? "FAILED: " + *failure : "ok"));
      flush_results();
    };
    for (const hash::Expression& hash : chosen_hashes(options)) {
      if (hash.salt_use() == hash::Expression::SaltUse::pbkdf2)
        throw Error("PBKDF2 audits every batch as it runs; test its HMAC instead");
      check(hash, "buffer layout", [&] { check_lengths(device, hash, search::KernelKind::general, around_padding); });
      check(hash, "grid layout", [&] { check_lengths(device, hash, search::KernelKind::special, grid_lengths); });
      if (hash.is_lone_block_hash()) check(hash, "chain", [&] { search::check_chain(monitored.device, hash.outer()); });
    }
  }
  return finished(options, all_passed ? exit_ok : exit_no);
}

}  // namespace quern::cli
