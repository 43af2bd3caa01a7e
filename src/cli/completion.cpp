// Shell completion. A shell's script only passes the words to quern, and offers files if it gets no answer.
#include <algorithm>
#include <map>

#include "base/text.h"
#include "cli/help.h"

namespace quern::cli {
namespace {

// bash cuts words at = and :, so the words come from the line, and an answer loses what bash will keep.
constexpr std::string_view for_bash = R"(_quern() {
  local line=${COMP_LINE:0:COMP_POINT} words answer
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  local last=${words[-1]}
  COMPREPLY=()
  while IFS=$'\t' read -r answer _; do
    COMPREPLY+=("${answer#"${last%"$2"}"}")
  done < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _quern quern)";

// It works from a file in $fpath, and when it is sourced.
constexpr std::string_view for_zsh = R"zsh(#compdef quern
_quern() {
  local -a answers=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  answers=("${(@)answers//:/\\:}")
  answers=("${(@)answers//$'\t'/:}")
  if (( $#answers )); then
    _describe argument answers
  else
    compset -P '--[^=]#='
    _files
  fi
}
if [[ $funcstack[1] == _quern ]]; then _quern "$@"; else compdef _quern quern; fi)zsh";

constexpr std::string_view for_fish = R"fish(function __quern_answers
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -g __quern_answers ($words[1] __complete $words[2..] "$last" 2>/dev/null)
    set -q __quern_answers[1]
end
complete -c quern -f -n __quern_answers -a '$__quern_answers')fish";

std::map<std::string, std::string_view> shell_scripts() {
  return {{"bash", for_bash}, {"zsh", for_zsh}, {"fish", for_fish}};
}

Glossary commands_to_offer(const std::vector<const CommandEntry*>& commands) {
  Glossary offers;
  for (const CommandEntry* command : commands) offers.emplace_back(command->last_word(), command->summary);
  return offers;
}

Glossary hashes_to_offer() {
  Glossary offers;
  for (const std::string& name : hash_names()) offers.emplace_back(name, "");
  return offers;
}

// Drivers take a moment to load, so they are asked only once a colon is typed.
Glossary devices_to_offer(std::string_view typed) {
  if (typed.find(':') == std::string_view::npos) return {{"cpu", ""}, {"cuda", ""}, {"opencl", ""}, {"all", ""}};
  Glossary offers;
  for (const DeviceInfo& device : list_devices().devices) offers.emplace_back(device.id, printable(device.name));
  return offers;
}

// Each offer starts with all that is before the value, or before the last of a list.
Glossary values_to_offer(const Option& option, const std::string& word, size_t start) {
  Glossary offers;
  if (option.value_name == "HASH") offers = hashes_to_offer();
  if (option.name == "--device") {
    start = std::max(start, word.rfind(',') + 1);
    offers = devices_to_offer(word.substr(start));
  }
  for (auto& offer : offers) offer.first.insert(0, word, 0, start);
  return offers;
}

Glossary offers_for(const std::vector<std::string>& words) {
  const std::string& word = words.back();
  if (words.size() == 1)
    return word.starts_with('-') ? Glossary{{"--help", ""}, {"--version", ""}} : commands_to_offer(main_commands());
  if (words[0] == "help") return offers_for({words.begin() + 1, words.end()});
  const CommandEntry* command = command_named(words[0]);
  if (command == nullptr) return {};

  const std::vector<Option> known = command->all_options();
  const auto taking_a_value = [&](std::string_view name) {
    return std::ranges::find_if(known, [&](const Option& one) {
      return !name.empty() && !one.value_name.empty() && (name == one.name || name == one.short_name);
    });
  };
  size_t operands = 0;
  for (size_t i = 1; i + 1 < words.size(); ++i) {
    if (words[i] == "--") return {};
    if (const auto option = taking_a_value(words[i]); option != known.end()) {
      if (++i + 1 == words.size()) return values_to_offer(*option, word, 0);
    } else if (const CommandEntry* action = command->action(words[i]); action != nullptr && operands == 0) {
      command = action;
    } else {
      operands += size_t(!words[i].starts_with('-'));
    }
  }
  if (const size_t end = word.find('='); end != std::string::npos) {
    const auto option = taking_a_value(word.substr(0, end));
    return option == known.end() ? Glossary() : values_to_offer(*option, word, end + 1);
  }

  Glossary offers;
  if (word.starts_with('-')) {
    for (const Option& option : listed_options(*command))
      for (const std::string& name : {option.short_name, option.name})
        if (!name.empty()) offers.emplace_back(name, option.help);
  } else if (operands == 0 && command == &completion_entry) {
    for (const auto& shell : shell_scripts()) offers.emplace_back(shell.first, "");
  } else if (operands == 0) {
    offers = command->operands.starts_with("HASH") ? hashes_to_offer() : commands_to_offer(command->actions());
  }
  return offers;
}

class CompletionCommand final : public Command {
  Options options() override { return refused(output_options(), "it prints only the script"); }

  int run() override {
    const std::string_view script = shell_scripts()[operands()[0]];
    if (script.empty())
      throw Error("there is completion for bash, zsh and fish, not for '{:.100}'", printable(operands()[0]));
    print(script);
    return exit_ok;
  }
};

}  // namespace

int print_completions(const std::vector<std::string>& words) {
  if (words.empty()) return exit_ok;
  for (const auto& [text, meaning] : offers_for(words))
    if (text.starts_with(words.back())) print(meaning.empty() ? text : fmt::format("{}\t{}", text, meaning));
  return exit_ok;
}

const CommandEntry completion_entry{"completion",
                                    "(bash | zsh | fish)",
                                    "Print a script that completes quern's arguments in a shell.",
                                    "source <(quern completion bash)",
                                    1,
                                    1,
                                    make<CompletionCommand>};

}  // namespace quern::cli
