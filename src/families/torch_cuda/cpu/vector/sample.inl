// Picks the vector form of a sampler, which is an overload of sample_tile. A sampler that has none
// runs by its definition.

inline void sample(const AnySampler& sampler, const AnySamplerTile& any_tile) {
  std::visit(
      [](const auto& concrete, const auto& tile) HWY_ATTR {
        if constexpr (requires { sample_tile(concrete, tile); }) {
          sample_tile(concrete, tile);
        } else {
          tile.leave_all();
        }
      },
      sampler, any_tile);
}
