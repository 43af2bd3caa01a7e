// PNG files, through libpng.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

using Pixel = std::array<std::uint16_t, 4>;  // red, green, blue and alpha

struct Picture {
  std::size_t width = 0, height = 0;
  std::vector<Pixel> pixels{};                  // by rows
  bool has_alpha = false, has_16_bits = false;  // in its file
};

// Takes grey, colour and palette files of any depth, with up to 2^28 pixels. Samples are taken as they are stored.
Picture read_png(const std::string& path);
void write_png(const std::string& path, const Picture& picture);
