#include "hash/crc.h"

#include <fmt/format.h>

#include "base/error.h"
#include "hash/source_hash.h"

namespace quern::hash {
namespace {

u64 reflected(u64 value, u64 width) {
  u64 mirror = 0;
  for (u64 bit = 0; bit < width; ++bit) mirror = mirror << 1 | (value >> bit & 1);
  return mirror;
}

// The register lies at that end of its word at which bits leave it.
NameSource source_of(std::string name, const CrcModel& crc) {
  const u64 bits = crc.width <= 32 ? 32 : 64, spare = bits - crc.width;
  const std::string step =
      crc.refin
          ? reflected_crc_step(bits, reflected(crc.poly, crc.width))
          : fmt::format(
                "h ^= u{0}(c) << {0} - 8; for (int i = 0; i < 8; ++i) h = h << 1 ^ (i{0}(h) >> {0} - 1 & {1:#x});",
                bits, crc.poly << spare);
  std::string finish = crc.refin ? "" : fmt::format("h >>= {};", spare);
  if (crc.refin != crc.refout)
    finish += fmt::format("u{} m = 0; for (int i = 0; i < {}; ++i) m = m << 1 | h >> i & 1; h = m;", bits, crc.width);
  return Bytewise{std::move(name),
                  divide_up<size_t>(crc.width, 8),
                  bits,
                  fmt::format("{:#x}", crc.refin ? reflected(crc.init, crc.width) : crc.init << spare),
                  step,
                  fmt::format("{} return h ^ {:#x};", finish, crc.xorout)}
      .source();
}

}  // namespace

const Hash& crc_of(const CrcModel& crc) {
  if (crc.width < 1 || crc.width > 64) throw Error("a CRC's width is from 1 to 64 bits");
  if (std::bit_width(crc.poly | crc.init | crc.xorout) > crc.width)
    throw Error("a CRC's poly, init and xorout must fit its width; poly is written without its top bit");
  Hash hash = hash_of(source_of("crc", crc));
  hash.arguments = fmt::format("width={}, poly={:#x}, init={:#x}, refin={}, refout={}, xorout={:#x}", crc.width,
                               crc.poly, crc.init, crc.refin, crc.refout, crc.xorout);
  return keep(std::move(hash));
}

std::span<const Hash> named_crcs() {
  constexpr u64 ones32 = 0xffffffff, ones64 = ~u64(0), ecma = 0x42f0e1eba9ea3693;
  static const auto& all = *new std::vector<Hash>([] {
    std::vector<Hash> hashes;
    for (const auto& [name, crc] : std::initializer_list<std::pair<const char*, CrcModel>>{
             {"crc8-smbus", {8, 0x07}},
             {"crc8-maxim", {8, 0x31, 0, true, true}},
             {"crc16-arc", {16, 0x8005, 0, true, true}},
             {"crc16-modbus", {16, 0x8005, 0xffff, true, true}},
             {"crc16-usb", {16, 0x8005, 0xffff, true, true, 0xffff}},
             {"crc16-xmodem", {16, 0x1021}},
             {"crc16-ccitt-false", {16, 0x1021, 0xffff}},
             {"crc16-kermit", {16, 0x1021, 0, true, true}},
             {"crc16-x25", {16, 0x1021, 0xffff, true, true, 0xffff}},
             {"crc24-openpgp", {24, 0x864cfb, 0xb704ce}},
             {"crc32-jamcrc", {32, 0x04c11db7, ones32, true, true}},
             {"crc32-bzip2", {32, 0x04c11db7, ones32, false, false, ones32}},
             {"crc32-mpeg2", {32, 0x04c11db7, ones32}},
             {"crc32-cksum", {32, 0x04c11db7, 0, false, false, ones32}},
             {"crc32-aixm", {32, 0x814141ab}},
             {"crc32-xfer", {32, 0xaf}},
             {"crc64-ecma-182", {64, ecma}},
             {"crc64-we", {64, ecma, ones64, false, false, ones64}},
             {"crc64-xz", {64, ecma, ones64, true, true, ones64}},
             {"crc64-go-iso", {64, 0x1b, ones64, true, true, ones64}}})
      hashes.push_back(hash_of(source_of(name, crc)));
    return hashes;
  }());
  return all;
}

}  // namespace quern::hash
