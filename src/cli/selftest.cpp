#include "search/selftest.h"

#include "api/hash.h"
#include "cli/long_command.h"
#include "cli/search_options.h"
#include "runner/open_devices.h"

namespace quern::cli {
namespace {

class SelftestCommand final : public LongCommand {
  Options options() override { return hash_.options() + device_options() + output_options(); }

  void check(const device::Device& device, const hash::Expression& hash, std::string_view what,
             const std::function<void()>& test) {
    std::optional<std::string> failure;
    try {
      test();
    } catch (const DeviceError& error) {
      failure = error.what();
    }
    all_passed_ &= !failure;
    Json object = event("check").text("device", device.info().id).text("hash", hash.name()).text("check", what);
    object.flag("passed", !failure);
    print(json_ ? (failure ? object.text("reason", *failure) : object).str()
                : fmt::format("{:<10}{:<12}{:<16}{}", device.info().id, hash.name(), what,
                              failure ? "FAILED: " + *failure : "ok"));
    flush_results();
  }

  int run() override {
    static constexpr std::array<size_t, 13> around_padding = {0, 1, 3, 54, 55, 56, 63, 64, 65, 119, 120, 128, 300};
    static constexpr std::array<size_t, 3> grid_lengths = {55, 56, 119};
    std::vector<hash::Expression> hashes(hash::all_hashes().begin(), hash::all_hashes().end());
    if (const std::optional<Hash> chosen = hash_.get()) hashes = {detail::inner(*chosen)};
    for (const runner::MonitoredDevice& monitored : runner::open_devices(devices_.empty() ? "all" : devices_, warn)) {
      device::Device& device = *monitored.device;
      for (const hash::Expression& hash : hashes) {
        if (hash.salt_use() == hash::Expression::SaltUse::pbkdf2)
          throw Error("PBKDF2 audits every batch as it runs; test its HMAC instead");
        check(device, hash, "buffer layout",
              [&] { check_lengths(device, hash, search::KernelKind::general, around_padding); });
        check(device, hash, "grid layout",
              [&] { check_lengths(device, hash, search::KernelKind::special, grid_lengths); });
        if (hash.is_lone_block_hash())
          check(device, hash, "chain", [&] { search::check_chain(monitored.device, hash.outer()); });
      }
    }
    return finished(all_passed_ ? exit_ok : exit_no);
  }

  HashChoice hash_;
  bool all_passed_ = true;
};

}  // namespace

const CommandEntry selftest_entry{"selftest",
                                  "",
                                  "Check the hashes against their references, on every GPU and the CPU.",
                                  "quern selftest -m sha256",
                                  0,
                                  0,
                                  make<SelftestCommand>};

}  // namespace quern::cli
