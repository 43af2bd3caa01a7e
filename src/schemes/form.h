// Reads and writes stored hashes by their patterns. A field is <name codec width>, of which the last two may be left
// out. Without a width, it goes on to the text that follows it.
//
//   salt, digest, both   text (the default), hex, HEX, base64, b64 (without padding), ab64, bcrypt64 or crypt64;
//                        `both` is the digest and then the salt
//   a cost's name        decimal (the default), power (2 to the cost, in decimal), char or crypt64
#pragma once

#include "hash/scheme.h"

namespace quern::schemes {

using hash::Costs;
using hash::Form;
using hash::Salt;
using hash::Scheme;

constexpr size_t longest_key = 1024;

struct Stored {
  Salt salt;
  Bytes digest;
};

// Whether a text has the form's first characters. Unless they start with $, their case and hyphens do not count.
bool starts_like(const Form& form, std::string_view text);

// A setting is a stored hash that may end before its digest.
std::optional<Stored> read_form(const Scheme& scheme, const Form& form, std::string_view text, bool is_setting = false);
std::string write_form(const Form& form, const Stored& stored);

// The first form that can say these costs.
const Form& form_for(const Salt& salt);

// The digits of crypt(3), which hold bytes from the lowest bit on.
constexpr std::string_view crypt64_digits = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
std::optional<Bytes> from_crypt64(std::string_view digits);
std::string to_bcrypt64(std::string_view bytes);

}  // namespace quern::schemes
