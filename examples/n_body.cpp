// Two galaxies collide, as a chain of steps. Kill it and run it again, and it goes on from its checkpoint.
#include <algorithm>
#include <cmath>
#include <random>

#include "example.h"
#include "picture.h"

namespace {

constexpr float time_step = 0.01f, softening = 0.02f;  // the second is added to each squared distance

constexpr const char* source = R"(
// Each block fetches the bodies a tile at a time, and all its threads read that tile.
KERNEL kick(GLOBAL float4* speeds, GLOBAL const float4* places, u32 bodies, float time_step, float softening) {
  SHARED float4 tile[THREADS_X];
  const float4 own = places[min(INDEX_X, bodies - 1)];
  float x = 0, y = 0, z = 0;
  for (u32 first = 0; first < bodies; first += THREADS_X) {
    tile[THREAD_X] = first + THREAD_X < bodies ? places[first + THREAD_X] : FLOAT4(0, 0, 0, 0);
    BARRIER;
    for (u32 i = 0; i < THREADS_X; ++i) {
      const float4 other = tile[i];
      const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      const float nearness = rsqrt(softening + dx * dx + dy * dy + dz * dz), pull = other.w * nearness * nearness * nearness;
      x += pull * dx, y += pull * dy, z += pull * dz;
    }
    BARRIER;
  }
  if (INDEX_X >= bodies) return;
  speeds[INDEX_X].x += time_step * x, speeds[INDEX_X].y += time_step * y, speeds[INDEX_X].z += time_step * z;
}

KERNEL drift(GLOBAL float4* places, GLOBAL const float4* speeds, u32 bodies, float time_step) {
  if (INDEX_X >= bodies) return;
  const float4 speed = speeds[INDEX_X];
  places[INDEX_X].x += time_step * speed.x, places[INDEX_X].y += time_step * speed.y, places[INDEX_X].z += time_step * speed.z;
})";

struct Vector {
  float x = 0, y = 0, z = 0, mass = 0;
};
using Vectors = std::vector<Vector>;

// Even and odd bodies make two discs, each around a heavy core. They mirror each other, so the total momentum is zero.
void make_galaxies(Vectors& places, Vectors& speeds) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform;
  for (std::size_t i = 0; i < places.size(); i += 2) {
    const float radius = i == 0 ? 0 : 0.15f + 0.85f * uniform(random), angle = 6.2832f * uniform(random);
    const float spin = std::sqrt((1 + 0.1f * radius) / std::pow(radius * radius + softening, 1.5f));
    const float x = radius * std::cos(angle), y = radius * std::sin(angle);
    const float mass = i == 0 ? 1 : 0.2f / float(places.size());
    places[i] = {x - 2.5f, y - 1.2f, 0.2f * x, mass};
    speeds[i] = {0.42f - spin * y, spin * x - 0.08f, -0.2f * spin * y};
    places[i + 1] = {-places[i].x, -places[i].y, -places[i].z, mass};
    speeds[i + 1] = {-speeds[i].x, -speeds[i].y, -speeds[i].z};
  }
}

// The reference: how one step changes the speeds of the first bodies, of which it has `Count` at once for the vector
// unit.
template <std::size_t Count>
std::array<std::array<float, Count>, 3> kicks_of(const Vectors& places) {
  std::array<std::array<float, Count>, 3> own{}, kicks{};
  for (std::size_t i = 0; i < Count; ++i) own[0][i] = places[i].x, own[1][i] = places[i].y, own[2][i] = places[i].z;
  for (const Vector other : places)
    for (std::size_t i = 0; i < Count; ++i) {
      const float dx = other.x - own[0][i], dy = other.y - own[1][i], dz = other.z - own[2][i];
      const float square = softening + dx * dx + dy * dy + dz * dz,
                  pull = time_step * other.mass / (square * std::sqrt(square));
      kicks[0][i] += pull * dx, kicks[1][i] += pull * dy, kicks[2][i] += pull * dz;
    }
  return kicks;
}

void draw(const std::string& path, const Vectors& places) {
  const auto side = std::size_t(8 * std::sqrt(double(places.size())));
  Picture picture{side, side, std::vector<Pixel>(side * side)};
  const std::array<Pixel, 2> colours = {{{40000, 26000, 12000}, {12000, 24000, 44000}}};
  for (std::size_t i = 0; i < places.size(); ++i) {
    const float x = (0.5f + places[i].x / 10) * float(side), y = (0.5f - places[i].y / 10) * float(side);
    if (!(std::min(x, y) >= 0 && std::max(x, y) < float(side - 1))) continue;
    for (const std::size_t corner : {std::size_t(0), std::size_t(1), side, side + 1})
      for (std::size_t k = 0; k < 3; ++k) {
        std::uint16_t& sample = picture.pixels[std::size_t(y) * side + std::size_t(x) + corner][k];
        sample = std::uint16_t(sample + colours[i % 2][k] * (1 - sample / 65535.0));
      }
  }
  write_png(path, picture);
}

void simulate(const Arguments& arguments) {
  const std::size_t bodies = arguments.number(0, 2048, 256, 1 << 22) / 2 * 2,
                    steps = arguments.number(2, 900, 1, 1u << 31);
  Vectors first_places(bodies), first_speeds(bodies);
  make_galaxies(first_places, first_speeds);

  const quern::Device device = arguments.device();
  const quern::Kernel kick(device, source, "kick"), drift(device, source, "drift");
  const quern::Buffer<Vector> places(device, first_places), speeds(device, first_speeds);
  const auto step = [&](quern::Queue& queue, std::uint64_t) {
    queue.launch(kick, bodies, speeds, places, bodies, time_step, softening);
    queue.launch(drift, bodies, places, speeds, bodies, time_step);
  };

  // First one step, against the reference.
  quern::Job(device, quern::Chain{.steps = 1, .step = step}).run();
  const Vectors next_places = places.read(), next_speeds = speeds.read();
  decltype(kicks_of<256>({})) kicks;
  report("one CPU core, on 256 bodies for one step", seconds_of([&] { kicks = kicks_of<256>(first_places); }),
         256 * double(bodies), "G pairs/s");
  for (std::size_t i = 0; i < 256; ++i)
    for (std::size_t k = 0; const auto axis : {&Vector::x, &Vector::y, &Vector::z}) {
      const float speed = first_speeds[i].*axis + kicks[k++][i], place = first_places[i].*axis + time_step * speed;
      expect(std::abs(next_speeds[i].*axis - speed) + std::abs(next_places[i].*axis - place) < 1e-4f, "the first step");
    }
  places.write(first_places);
  speeds.write(first_speeds);

  // No state is saved unless it has kept its momentum. That catches a device gone wild, but not a small error.
  const auto keeps_momentum = [&](const quern::Snapshot& snapshot) {
    double x = 0, y = 0, z = 0;
    for (std::size_t i = 0; const Vector& speed : snapshot.of(speeds)) {
      const float mass = first_places[i++].mass;
      x += mass * speed.x, y += mass * speed.y, z += mass * speed.z;
    }
    return std::hypot(x, y, z) < 1e-3 * std::sqrt(double(snapshot.done()));
  };
  quern::Job job(device, quern::Chain{"two galaxies", steps, {places, speeds}, step, keeps_momentum});
  const quern::Outcome outcome =
      job.run({.checkpoint_folder = "n_body.checkpoints",
               .checkpoint_seconds = 0.5,
               .on_progress = [](const quern::Progress& now) { std::fprintf(stderr, "%5.1f%%\r", 100 * now.fraction); },
               .stop_on_signals = true});

  const quern::Progress& progress = outcome.progress;
  report(outcome.resumed ? "the chain, resumed" : "the chain", progress.seconds,
         double(progress.done) * double(bodies * bodies), "G pairs/s");
  for (const quern::KernelProfile& kernel : outcome.profile)
    std::printf("  %-12s %8ju calls %24.3f ms\n", kernel.kernel.c_str(), kernel.calls, 1e3 * kernel.seconds);
  const Vectors last = places.read();
  const std::string_view bytes(reinterpret_cast<const char*>(last.data()), sizeof(Vector) * bodies);
  std::printf("after %ju steps, the places have the MD5 %s\n", progress.done, quern::Hash("md5").digest(bytes).c_str());
  draw(arguments.text(3, "n_body.png"), last);
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "n_body [BODIES [DEVICE [STEPS [OUT.png]]]]", simulate);
}
