// quern-flac: a FLAC encoder that searches on the GPU. docs/flac.md says how it works.
#include <unistd.h>

#include <csignal>
#include <set>

#include "flac/error.h"
#include "flac/frame.h"
#include "flac/options.h"
#include "flac/report.h"

namespace quern_flac {
namespace {

// The kernels run on a processor only through OpenCL.
std::string processor_id() {
  for (const quern::DeviceInfo& device : quern::list_devices().devices)
    if (!device.is_gpu && device.id != "cpu") return device.id;
  fail("to search on the processor, install PoCL (pocl-opencl-icd)");
}

// Encodes the files of one command, which share the device.
class Command {
 public:
  explicit Command(const Options& options) : options_(options) {
    for (const std::string& input : options.inputs) protect(input);
  }

  // Whether all went well. One bad file does not stop the others.
  bool run() {
    bool is_well = true;
    for (const std::string& input : options_.inputs) {
      try {
        encode(input);
      } catch (const Error& error) {
        is_well = false;
        if (lacks_device_) throw;
        print_line(fmt::format("quern-flac: {}: {}", name_of(input), error.what()));
      }
    }
    return is_well;
  }

 private:
  static std::string name_of(const std::string& input) { return input == "-" ? "standard input" : input; }

  void protect(const std::string& path) {
    if (struct stat status{}; (path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) == 0)
      protected_.emplace(status.st_dev, status.st_ino);
  }

  void encode(const std::string& path) {
    Source source(path);
    const std::string target =
        options_.output.empty() ? std::filesystem::path(path).replace_extension(".flac").string() : options_.output;
    if (struct stat status{}; stat(target.c_str(), &status) == 0 && protected_.contains({status.st_dev, status.st_ino}))
      fail("{} is an input or an output of this command; use -o for another name", target);
    OutputFile output(target, options_.force, source.is_file() && path != "-" ? &source.status() : nullptr);
    const std::unique_ptr<Input> input = open_input(source, options_.reading);

    if (!frame_header_can_name(input->format.rate))
      input->warnings.push_back(fmt::format("a rate of {} Hz is outside FLAC's streamable subset", input->format.rate));
    const bool is_too_long = options_.best && input->length > u64(1) << 36;
    if (is_too_long) input->warnings.emplace_back("--best is left out, since FLAC allows it only up to 2^36 samples");
    const auto warn = [&] {
      for (const std::string& warning : std::exchange(input->warnings, {}))
        print_line(fmt::format("quern-flac: {}: warning: {}", name_of(path), warning));
    };
    warn();

    Report report(target, *input, options_.silent);
    const Totals totals =
        encoder_for({input->format, options_.best && !is_too_long}).encode(*input, output, [&](const Totals& so_far) {
          report.show(so_far);
        });
    output.commit();
    protect(target);
    report.finish(totals);
    warn();
  }

  Encoder& encoder_for(const Plan& plan) {
    if (!device_) {
      lacks_device_ = true;
      device_.emplace(options_.device == "cpu" ? processor_id() : options_.device);
      lacks_device_ = false;
      if (!options_.silent) print_line(fmt::format("Searching on {} ({})", device_->id(), device_->name()));
    }
    if (!encoder_ || encoder_->plan() != plan) encoder_.emplace(*device_, plan);
    return *encoder_;
  }

  const Options& options_;
  std::set<std::pair<dev_t, ino_t>> protected_;
  std::optional<quern::Device> device_;
  std::optional<Encoder> encoder_;
  bool lacks_device_ = false;
};

}  // namespace
}  // namespace quern_flac

int main(int argc, char** argv) {
  using namespace quern_flac;
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file sizes is an error like a full disk
  try {
    const Options options = parse_options(argc, argv);
    if (!options.help && !options.version) return Command(options).run() ? 0 : 1;
    std::fputs(options.help ? help_text : "quern-flac " QUERN_VERSION "\n", stdout);
    return 0;
  } catch (const std::exception& error) {
    print_line(fmt::format("quern-flac: {}", error.what()));
    return 1;
  }
}
