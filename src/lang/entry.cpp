// Which function is the hash, what it is given, and what must run before it.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "lang/evaluator.h"
#include "lang/reader.h"

namespace quern::lang {
namespace {

using Sort = Declared::Kind;

enum class Role : u8 { text, length, end, offset, seed, by_default, result, none };

bool has_any_of(std::string_view name, std::string_view parts) {
  return std::ranges::any_of(split(parts, ' '),
                             [&](auto part) { return ascii_lower(name).find(part) != std::string::npos; });
}

bool may_be_the_text(const Declared& type) {
  return type.has_elements() && (type.element->is_number() || type.element->kind == Sort::nothing) &&
         !(type.kind == Sort::sequence && type.element->bytes() > 2);
}

// By their types and names. It has no more than one of each, but for defaults.
template <class Parameter>
std::vector<Role> roles_of(const std::vector<Parameter>& parameters, bool returns_nothing) {
  std::vector<Role> roles;
  const auto has = [&](Role role) { return std::ranges::count(roles, role) != 0; };
  const Declared* text = nullptr;
  for (const auto& [name, type, default_at] : parameters) {
    const size_t after = parameters.size() - roles.size() - 1;
    const bool says_length = has_any_of(name, "len size count bytes") || is_among(name, "n cb"),
               says_seed = has_any_of(name, "seed init basis crc hash hval prev") || name == "h";
    Role role = Role::none;
    if (returns_nothing && text != nullptr && after == 0 && (type.has_elements() || type.is_reference))
      role = Role::result;
    else if (may_be_the_text(type))
      role = text == nullptr ? Role::text : Role::end;
    else if (default_at != 0 && !(says_length && text != nullptr && text->kind == Sort::pointer))
      role = Role::by_default;
    else if (type.kind != Sort::integer || type.is_reference)
      role = Role::none;
    else if (text != nullptr && after != 0 && !has(Role::length) && has_any_of(name, "off start pos index"))
      role = Role::offset;
    else if (text != nullptr && !has(Role::length) && !has(Role::end) &&
             (says_length || (!says_seed && text->kind == Sort::pointer)))
      role = Role::length;
    else
      role = says_seed || has(Role::length) ? Role::seed : Role::none;
    if (role == Role::end && (type.kind != Sort::pointer || !has_any_of(name, "end last")))
      role = default_at != 0 ? Role::by_default : Role::none;
    if (role == Role::text) text = &type;
    roles.push_back(role != Role::by_default && has(role) ? Role::none : role);
  }
  if (!has(Role::text) || has(Role::none) || returns_nothing != has(Role::result)) roles.clear();
  return roles;
}

}  // namespace

bool Reader::mentions(const Declaration& function, std::string_view name, bool as_changed) const {
  for (size_t at = function.body; at < function.end; ++at) {
    if (tokens_[at].text != name) continue;
    size_t after = at + 1;
    while (tokens_[after].text == "[") after = after_bracket(tokens_, after);
    if (!as_changed || tokens_[after].text == "=") return true;
  }
  return false;
}

std::optional<Reader::Signature> Reader::as_entry(const Declaration& function) {
  const auto errors = errors_;
  std::optional<Signature> signature;
  attempt([&] { signature = signature_of(function, {}, {}); });
  errors_ = errors;
  std::erase_if(globals_, [](const auto& one) { return !one.second.type && !one.second.value; });
  if (!signature || (signature->result.kind != Sort::integer && signature->result.kind != Sort::nothing &&
                     signature->result.kind != Sort::deduced))
    return std::nullopt;
  if (signature->result.kind == Sort::nothing && has_any_of(function.name, "128 160 256 md5 sha")) return std::nullopt;
  return roles_of(signature->parameters, signature->result.kind == Sort::nothing).empty() ? std::nullopt : signature;
}

const Declaration& Reader::choose_entry(std::string_view wanted) {
  constexpr size_t max_compared = 200;
  std::vector<const Declaration*> all, unfit;
  for (size_t i = 0, count = outline_.declarations.size(); i < count; ++i) {
    const Declaration& one = outline_.declarations[i];
    if (one.kind != Declaration::Kind::function || one.is_in_library || one.name == "main") continue;
    if (wanted.empty() || one.name == wanted) (as_entry(one) ? all : unfit).push_back(&one);
  }
  if (all.empty()) {
    for (size_t at = 0; at < library_begin_; ++at)
      if (tokens_[at].text == "/*") source_.fail(tokens_[at].place, objection_to(tokens_[at]));
    for (const Declaration* one : unfit) attempt([&] { signature_of(*one, {}, {}); });
    const Place place = unfit.empty() ? tokens_[library_begin_ - 1].place : tokens_[unfit.back()->at].place;
    source_.fail(
        place,
        fmt::format(
            "there is no function {}that takes the text, perhaps its length and a seed, and gives a number, such "
            "as u32 hash(bytes text){}",
            wanted.empty() ? "" : printable(wanted) + ' ', errors_.empty() ? "" : '\n' + errors_.begin()->second));
  }
  if (all.size() > max_compared) all.erase(all.begin(), all.end() - max_compared);
  const auto prefer = [&](const std::function<bool(const Declaration*)>& is_better) {
    std::vector<const Declaration*> better;
    std::ranges::copy_if(all, std::back_inserter(better), is_better);
    if (!better.empty()) all = better;
  };
  if (language_ == Language::cpp) prefer([](const Declaration* one) { return one->name == "hash"; });
  prefer([&](const Declaration* one) {
    return std::ranges::none_of(
        all, [&](const Declaration* other) { return other->name != one->name && mentions(*other, one->name); });
  });
  if (language_ != Language::cpp)
    prefer([](const Declaration* one) { return has_any_of(one->name, "hash crc fnv sum compute"); });
  prefer([&](const Declaration* one) {
    return std::ranges::none_of(
        unfit, [&](const Declaration* other) { return other->name != one->name && mentions(*other, one->name); });
  });
  // Of overloads, the one that leaves least to the caller.
  prefer([name = all.back()->name](const Declaration* one) { return one->name == name; });
  prefer([&](const Declaration* one) { return as_entry(*one).value().parameters[0].type.is_string; });
  prefer([&](const Declaration* one) { return as_entry(*one).value().parameters.size() == 1; });
  return *all.back();
}

void Reader::make_main(const Declaration& entry) {
  const Signature signature = as_entry(entry).value();
  const std::vector<Role> roles = roles_of(signature.parameters, signature.result.kind == Sort::nothing);
  const auto type_of = [&](Role role) {
    const auto found = std::ranges::find(roles, role);
    return found != roles.end() ? signature.parameters[size_t(found - roles.begin())].type : Declared{};
  };
  const Visit visit(*this, entry, entry.at + 1);
  const TypedValue seed = new_variable({{u8(type_of(Role::seed).type.bits == 64 ? 64 : 32), false}});
  const Declared kind = type_of(Role::text), written = type_of(Role::result);
  source_.reads_utf16 = kind.element->is_character && kind.element->bytes() == 2;
  const TypedValue text = new_variable(kind);
  // A void* does not say how much it gets.
  const Declared out = written.has_elements() ? *written.element : written;
  const TypedValue result = new_variable(
      {{out.kind == Sort::integer ? out.type.bits
                                  : u8(has_any_of(entry.name, "64_") || entry.name.ends_with("64") ? 64 : 32),
        false}});
  const TypedValue bytes = size_from(convert(text, Declared{{8, false}}.wrapped(Sort::pointer)));
  Values given;
  for (size_t i = 0; i < roles.size(); ++i) {
    const Declared& type = signature.parameters[i].type;
    if (roles[i] == Role::by_default) {
      const Visit elsewhere(*this, entry, signature.parameters[i].default_at);
      given.push_back(convert(assignment(), type));
    } else if (roles[i] == Role::result) {
      given.push_back(type.has_elements() ? convert(pointer_to(result), type) : convert(result, type));
    } else {
      const std::array choices = {text, source_.reads_utf16 ? size_from(text) : bytes,
                                  binary("+", text, size_from(text)), number(0), seed};
      given.push_back(convert(choices.at(size_t(roles[i])), type));
    }
  }
  TypedValue value = call({{&entry}}, std::move(given));
  if (value.declared.kind == Sort::nothing && signature.result.kind == Sort::nothing)
    value = binary(",", std::move(value), result);
  if (value.declared.kind != Sort::integer) throw TypeError("this should return a number");
  value = binary(",", assign(text, number(address_of(text_object), address_type)), std::move(value));
  source_.main = {
      value.expression.type, here_.variables, {Statement::Kind::give, value.expression}, tokens_[entry.at].place};
  source_.is_seeded = std::ranges::count(roles, Role::seed) != 0;
}

// Static blocks, constructors, and functions without parameters that fill a table, which C leaves to `main` to call.
void Reader::run_initialisers() {
  std::set<const Declaration*> done;
  const auto is_needed = [&](const Declaration& one) {
    const bool is_block = one.kind == Declaration::Kind::initialiser;
    if (!is_block && (one.kind != Declaration::Kind::function || one.name.empty() || ascii_lower(one.name) == "main" ||
                      tokens_[one.at - size_t(one.at != 0)].text != "void"))
      return false;
    if (one.parameters != 0 && !is_among(tokens_[one.parameters].text, ") void") &&
        tokens_[next_among(tokens_, one.parameters, "= ,")].text != "=")
      return false;
    return std::ranges::any_of(globals_, [&](const auto& global) {
      return global.second.value && !global.first->is_in_library && mentions(one, global.first->name, !is_block) &&
             (is_block || global.second.value->declared.has_elements());
    });
  };
  for (size_t before = ~size_t(0); std::exchange(before, done.size()) != done.size();) {
    for (size_t i = 0; i < outline_.declarations.size(); ++i) {
      const Declaration& one = outline_.declarations[i];
      if (one.is_in_library || done.contains(&one) || !is_needed(one)) continue;
      done.insert(&one);
      const Visit visit(*this, one, one.at + 1);
      attempt([&] { run_now(with_value(Statement::Kind::evaluate, call({{&one}}, {}))); });
    }
  }
}

// Whatever is in memory before or after a run may be a table, even if the hash fills it each time.
void Reader::gather_tables() {
  constexpr size_t max_objects = 256;
  Memory after;
  evaluate(source_, source_.main, "", 0, &after);
  after.objects.resize(std::min(after.objects.size(), source_.memory.objects.size() + max_objects));
  for (const Memory* memory : {&source_.memory, &after}) {
    for (size_t number = first_free_object; number < memory->objects.size(); ++number) {
      const Object& object = memory->objects[number];
      if (object.bytes.empty() || std::ranges::count(source_.tables, object, &Table::contents) != 0) continue;
      source_.tables.push_back({object, source_.table_words.size()});
      for (size_t i = 0; i < object.bytes.size() / object.element_bytes; ++i)
        for (unsigned shift = 0; shift < 8u * object.element_bytes; shift += 32)
          source_.table_words.push_back(u32(object.element(i) >> shift));
    }
  }
}

Source Reader::whole(std::string_view wanted) {
  const Declaration& entry = choose_entry(wanted);
  here_.next = entry.at + 1;
  attempt([&] { make_main(entry); });
  run_initialisers();
  std::vector<std::string_view> lines;
  for (const auto& [place, line] : errors_) lines.push_back(line);
  if (!lines.empty()) throw Error("{}", fmt::join(lines, "\n"));
  if (!source_.main.body.value) source_.fail(tokens_[entry.at].place, "this function cannot be read");
  gather_tables();
  return std::move(source_);
}

}  // namespace quern::lang
