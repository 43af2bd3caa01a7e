#include "picture.h"

#include <png.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace {

// An open file, and libpng's state for it.
struct Png {
  Png(const std::string& name, bool for_reading) : path(name), reads(for_reading) {
    if (!file) throw std::runtime_error(path + ": " + std::strerror(errno));
    png = (reads ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, this, fail, ignore);
    info = png_create_info_struct(png);
    png_init_io(png, file.get());
  }
  ~Png() { reads ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info); }

  static void fail(png_structp png, const char* why) {
    throw std::runtime_error(static_cast<Png*>(png_get_error_ptr(png))->path + ": " + why);
  }
  static void ignore(png_structp, const char*) {}

  std::string path;
  bool reads;
  std::unique_ptr<FILE, int (*)(FILE*)> file{std::fopen(path.c_str(), reads ? "rb" : "wb"), std::fclose};
  png_structp png = nullptr;
  png_infop info = nullptr;
};

}  // namespace

Picture read_png(const std::string& path) {
  const Png in(path, true);
  png_read_info(in.png, in.info);
  Picture picture{png_get_image_width(in.png, in.info), png_get_image_height(in.png, in.info)};
  if (picture.width * picture.height > 1 << 28) png_error(in.png, "it has more than 2^28 pixels");
  picture.has_alpha = (png_get_color_type(in.png, in.info) & PNG_COLOR_MASK_ALPHA) != 0 ||
                      png_get_valid(in.png, in.info, PNG_INFO_tRNS) != 0;
  picture.has_16_bits = png_get_bit_depth(in.png, in.info) == 16;

  png_set_expand_16(in.png);
  png_set_gray_to_rgb(in.png);
  png_set_add_alpha(in.png, 0xffff, PNG_FILLER_AFTER);
  png_set_swap(in.png);  // to little-endian
  png_set_interlace_handling(in.png);
  png_read_update_info(in.png, in.info);
  picture.pixels.resize(picture.width * picture.height);
  std::vector<png_bytep> rows;
  for (std::size_t y = 0; y < picture.height; ++y) rows.push_back(png_bytep(&picture.pixels[y * picture.width]));
  png_read_image(in.png, rows.data());
  return picture;
}

void write_png(const std::string& path, const Picture& picture) {
  const Png out(path, false);
  png_set_IHDR(out.png, out.info, png_uint_32(picture.width), png_uint_32(picture.height), picture.has_16_bits ? 16 : 8,
               picture.has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(out.png, 2);
  png_write_info(out.png, out.info);
  std::vector<png_byte> row;
  for (std::size_t y = 0; y < picture.height; ++y, row.clear()) {
    for (std::size_t x = 0; x < picture.width; ++x)
      for (std::size_t k = 0; k < (picture.has_alpha ? 4 : 3); ++k) {
        const unsigned sample = picture.pixels[y * picture.width + x][k];
        row.push_back(png_byte(picture.has_16_bits ? sample >> 8 : (sample + 128) / 257));
        if (picture.has_16_bits) row.push_back(png_byte(sample));
      }
    png_write_row(out.png, row.data());
  }
  png_write_end(out.png, nullptr);
  if (std::fflush(out.file.get()) != 0) png_error(out.png, std::strerror(errno));
}
