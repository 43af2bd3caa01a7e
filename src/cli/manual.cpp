// The man page.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/help.h"

namespace quern::cli {
namespace {

// So that what is copied from the page is ASCII, and no line is taken for a request.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '"': escaped += "\\(dq"; break;
      case '^': escaped += "\\(ha"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

void print_terms(const Glossary& terms) {
  for (const auto& [name, meaning] : terms) print(fmt::format(".TP\n\\fB{}\\fR\n{}", roff(name), roff(meaning)));
}

void print_section(std::string_view title, std::string_view text, const Glossary& terms = {}) {
  print(fmt::format(".SH {}\n{}", title, roff(text)));
  print_terms(terms);
}

void print_command(const CommandEntry& command) {
  print(fmt::format(".SS {0}\n\\fBquern {0}\\fR {1}\n.PP\n{2}", command.name, roff(usage_after_name(command)),
                    roff(command.summary)));
  std::vector<std::string> common;
  for (const Option& option : listed_options(command)) {
    if (option.is_common)
      common.push_back(roff(option.name));
    else if (option.name != "--help")
      print_terms({{option.usage(), std::string(option.help)}});
  }
  if (!common.empty()) print(fmt::format(".PP\nCommon options: {}.", fmt::join(common, ", ")));
  print(".PP\nExample:\n.RS\n.EX");
  for (const std::string_view line : split(command.example, '\n')) print(roff(line));
  print(".EE\n.RE");
}

void print_manual() {
  print(".TH QUERN 1 \"\" \"quern " + version() + "\" \"User Commands\"\n.nh\n.ad l");
  print_section("NAME", fmt::format("quern - {}", slogan));
  print(".SH SYNOPSIS\n.B quern\nCOMMAND [OPTIONS] ...\n.br\n.B quern \\-\\-version");
  print_section("DESCRIPTION",
                "quern compiles a kernel for each job, confirms every hit with independent code, and audits its "
                "devices as they work. Stop a job and run the same command again, and it goes on where it was. Results "
                "go to standard output, and everything else to standard error. A value follows its option or an equals "
                "sign, and -- ends the options.");
  print(".SH COMMANDS");
  for (const CommandEntry* command : all_commands())
    if (command->make != nullptr) print_command(*command);

  Glossary common;
  for (const Option& option : near_entry.options())  // it has them all
    if (option.is_common) common.emplace_back(option.usage(), option.help);
  print_section("COMMON OPTIONS", "Each command above names those that it takes, besides --help.", common);
  print_section("PATTERNS", "A pattern is a hashcat mask, with words and repeats. A shell needs it in quotes.",
                pattern_glossary());
  print_section("EXIT STATUS", "The codes are hashcat's.",
                {{std::to_string(exit_ok), "The goal was met, the work finished, or a check passed."},
                 {std::to_string(exit_no), "The candidates ran out before the goal, or a check said no."},
                 {std::to_string(exit_interrupted), "Interrupted, with progress saved."},
                 {std::to_string(exit_time), "The time limit came before the goal."},
                 {std::to_string(exit_error), "An error, with one message on standard error."}});
  print_section("ENVIRONMENT", "None of these is needed.",
                {{"QUERN_CPU", "Forces avx2, avx512, avx512-popcount, neon or interpreter."},
                 {"QUERN_LIBCUDA, QUERN_LIBNVRTC, QUERN_LIBOPENCL", "The path of that library."}});
  print_section("FILES", "By default these are under .local/state, .local/share and .cache in the home folder.",
                {{"$XDG_STATE_HOME/quern", "Checkpoints."},
                 {"$XDG_DATA_HOME/quern", "The potfile, and the results and proofs of prime tests."},
                 {"$XDG_CACHE_HOME/quern", "Compiled kernels, which may be deleted at any time."}});
  print_section("SEE ALSO", "The full manual, which starts at quern's README.md; hashcat(1).");
}

class ManualCommand final : public Command {
  Options options() override { return refused(output_options(), "it prints only the page"); }
  int run() override { return print_manual(), exit_ok; }
};

}  // namespace

const CommandEntry manual_entry{"manual",           "", "Print the man page, in roff.", "quern manual > quern.1", 0, 0,
                                make<ManualCommand>};

}  // namespace quern::cli
