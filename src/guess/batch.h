// Guesses are products: each frame of one batch, with each filler of another in its gap.
#pragma once

#include <map>
#include <unordered_map>

#include "guess/name_model.h"
#include "keyspace/mask.h"

namespace quern::guess {

// Frames that are about equally likely. A filler is a frame with no tail.
struct Batch {
  // Those with one length of head and one of tail, end to end.
  struct Group {
    size_t head, tail, size = 0;
    std::shared_ptr<Bytes> bytes = std::make_shared<Bytes>();
  };

  std::map<std::pair<size_t, size_t>, Group> groups;
  size_t size = 0;
  double mass = 0;

  double chance() const { return mass / double(size); }
};

// Frames by their chances, in levels that are 8 times apart.
class Shelf {
 public:
  // All that is likelier than `top` shares the first level, so that its batch is large enough for a kernel.
  explicit Shelf(double top) : top_(top) {}

  // A frame that it has had before is taken again only if it has become far likelier.
  void add(Frame frame, double chance);

  // A batch that has been closed never changes.
  const std::vector<std::shared_ptr<Batch>>& batches() const { return batches_; }
  void close(const Batch* batch);
  size_t size() const { return levels_.size(); }

 private:
  double top_;
  std::unordered_map<u64, int> levels_;
  std::vector<std::shared_ptr<Batch>> batches_;
  std::map<int, Batch*> open_;
};

// Products, one after the other.
class ProductSpace final : public keyspace::Space {
 public:
  void add(const std::shared_ptr<const Batch>& frames, const std::shared_ptr<const Batch>& fillers);

  Big size() const override { return size_; }
  keyspace::PlacedMask mask_at(const Big& index) const override;
  Bytes fingerprint() const override { return "products"; }

 private:
  using Pairing = std::pair<const Batch::Group*, const Batch::Group*>;
  struct Product {
    std::shared_ptr<const Batch> frames, fillers;
    u64 first;
  };
  struct Parcel {
    std::vector<Pairing> pairings;  // of one length
    u64 first = 0, size = 0;
  };

  static std::vector<Parcel> parcels_of(const Product& product);

  std::vector<Product> products_;
  u64 size_ = 0;
  mutable std::vector<Parcel> parcels_;  // of the product that was asked for last
};

}  // namespace quern::guess
