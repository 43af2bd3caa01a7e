#include "flac/options.h"

#include <getopt.h>

#include <algorithm>
#include <charconv>

#include "flac/error.h"

namespace quern_flac {

const char* const help_text = R"(Usage: quern-flac [OPTION...] FILE...

Encodes each FILE to FLAC, with a search on the GPU, and checks the result. The output is FILE with the ending .flac.
FILE may be WAV, AIFF, FLAC or any other integer audio that libsndfile reads, or - for standard input.

Options:
  -o, --output-name FILE  the name of the output, for one input
  -f, --force             replace an output that exists
      --best              also search the split into blocks: smaller, and slower
      --device DEVICE     such as cuda:1, opencl or cpu, as `quern devices` lists them; by default the first GPU
  -s, --silent, --quiet   print only warnings and errors
      --sample-rate HZ    store this rate in place of the input's; the samples stay as they are
      --ignore-chunk-sizes
                          read samples to the end of the input, whatever its header says
  -h, --help              print this
  -v, --version           print the version

Samples without a header need --sample-rate and all of these:
      --channels COUNT    from 1 to 8
      --bps BITS          8, 16 or 24
      --sign SIGN         signed or unsigned
      --endian ORDER      little or big; 8 bits need none

Example:
  quern-flac --best *.wav
)";

namespace {

u32 parse_number(std::string_view name, std::string_view text, u32 most) {
  u32 value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (end != text.data() + text.size() || value == 0 || value > most)
    fail("{} takes a number from 1 to {}, not '{}'", name, most, text);
  return value;
}

bool is_first_of(std::string_view name, std::string_view text, std::string_view first, std::string_view second) {
  if (text != first && text != second) fail("{} takes {} or {}, not '{}'", name, first, second, text);
  return text == first;
}

}  // namespace

Options parse_options(int argc, char** argv) {
  enum { best = 256, device, rate, ignore_sizes, raw_format, channels, bps, sign, endian };
  static const option known[] = {{"output-name", 1, nullptr, 'o'},
                                 {"force", 0, nullptr, 'f'},
                                 {"best", 0, nullptr, best},
                                 {"device", 1, nullptr, device},
                                 {"silent", 0, nullptr, 's'},
                                 {"quiet", 0, nullptr, 's'},
                                 {"verify", 0, nullptr, 'V'},
                                 {"sample-rate", 1, nullptr, rate},
                                 {"ignore-chunk-sizes", 0, nullptr, ignore_sizes},
                                 {"force-raw-format", 0, nullptr, raw_format},
                                 {"channels", 1, nullptr, channels},
                                 {"bps", 1, nullptr, bps},
                                 {"sign", 1, nullptr, sign},
                                 {"endian", 1, nullptr, endian},
                                 {"help", 0, nullptr, 'h'},
                                 {"version", 0, nullptr, 'v'},
                                 {}};
  Options options;
  PcmLayout raw;
  bool is_raw = false, has_sign = false, has_endian = false;
  opterr = 0;
  for (int code = 0; (code = getopt_long(argc, argv, ":o:fsVhv", known, nullptr)) != -1;) {
    is_raw = is_raw || code >= raw_format;
    has_sign = has_sign || code == sign;
    has_endian = has_endian || code == endian;
    switch (code) {
      case 'o':
        if (options.output = optarg; options.output.empty()) fail("-o needs a name");
        break;
      case 'f': options.force = true; break;
      case 's': options.silent = true; break;
      case 'h': options.help = true; return options;
      case 'v': options.version = true; return options;
      case 'V':  // as `flac` takes them
      case raw_format: break;
      case best: options.best = true; break;
      case device: options.device = optarg; break;
      case rate: options.reading.rate = parse_number("--sample-rate", optarg, max_rate); break;
      case ignore_sizes: options.reading.reads_to_end = true; break;
      case channels: raw.channels = parse_number("--channels", optarg, 8); break;
      case bps: raw.bits = parse_number("--bps", optarg, 24); break;
      case sign: raw.is_unsigned = !is_first_of("--sign", optarg, "signed", "unsigned"); break;
      case endian: raw.is_big_endian = !is_first_of("--endian", optarg, "little", "big"); break;
      case ':': fail("{} needs a value", argv[optind - 1]);
      default:
        fail("there is no option {}; see quern-flac --help",
             optopt > 0 && optopt < best ? std::string{'-', char(optopt)} : argv[optind - 1]);
    }
  }

  if (is_raw) {
    if (options.reading.rate == 0 || raw.channels == 0 || raw.bits == 0 || !has_sign || (!has_endian && raw.bits > 8))
      fail("samples without a header need --sample-rate, --channels, --bps, --sign and --endian");
    if (raw.bits % 8 != 0) fail("--bps takes 8, 16 or 24; unused low bits cost nothing");
    raw.bytes = raw.bits / 8;
    options.reading.raw = raw;
  }
  options.inputs.assign(argv + optind, argv + argc);
  if (options.inputs.empty()) fail("name a file to encode; see quern-flac --help");
  if (!options.output.empty() && options.inputs.size() > 1) fail("-o names one output, but there are several inputs");
  if (options.output.empty() && std::ranges::count(options.inputs, "-") != 0) fail("standard input needs -o FILE");
  if (options.output == "-") fail("the output must be a file, since its header is written last");
  return options;
}

}  // namespace quern_flac
