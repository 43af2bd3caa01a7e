#include "search/selftest.h"

#include "api/hash.h"
#include "cli/long_command.h"
#include "cli/search_options.h"
#include "runner/open_devices.h"
#include "schemes/catalog.h"
#include "slow/selftest.h"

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
                : fmt::format("{:<10}{:<11} {:<16}{}", device.info().id, hash.name(), what,
                              failure ? "FAILED: " + *failure : "ok"));
    flush_results();
  }

  void check_scheme(const std::shared_ptr<device::Device>& device, const hash::Expression& hash) {
    using Loops = slow::SlowOptions::Loops;
    static constexpr std::array<size_t, 12> any_lengths = {0, 1, 7, 15, 16, 20, 33, 55, 64, 72, 73, 130};
    static constexpr std::array<size_t, 2> own_lengths = {7, 20};
    const hash::Scheme& scheme = *hash.scheme();
    check(*device, hash, "any length", [&] {
      slow::check_scheme(device, scheme, {&scheme.cheapest, 1}, any_lengths, Loops::general);
    });
    if (scheme.recorded && scheme.recorded->specializes_below != 0)
      check(*device, hash, "one length", [&] {
        slow::check_scheme(device, scheme, {&scheme.cheapest, 1}, own_lengths, Loops::special);
      });
  }

  int run() override {
    static constexpr std::array<size_t, 13> around_padding = {0, 1, 3, 54, 55, 56, 63, 64, 65, 119, 120, 128, 300};
    static constexpr std::array<size_t, 3> grid_lengths = {55, 56, 119};
    std::vector<hash::Expression> hashes(hash::all_hashes().begin(), hash::all_hashes().end());
    const std::optional<Hash> chosen = hash_.get();
    if (chosen) hashes = {detail::inner(*chosen)};
    if (chosen && chosen->name() == "auto") hashes.clear();
    for (const hash::Scheme& scheme :
         !chosen || hashes.empty() ? schemes::all_schemes() : std::span<const hash::Scheme>())
      if (!scheme.name.starts_with("pbkdf2") || !scheme.forms[0].names.empty())
        hashes.emplace_back(scheme, scheme.forms[0]);
    for (const runner::MonitoredDevice& monitored : runner::open_devices(devices_.empty() ? "all" : devices_, warn)) {
      device::Device& device = *monitored.device;
      for (const hash::Expression& hash : hashes) {
        if (hash.scheme() != nullptr) {
          check_scheme(monitored.device, hash);
          continue;
        }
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
