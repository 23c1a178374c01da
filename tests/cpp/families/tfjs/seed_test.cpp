#include "families/tfjs/dropout_plan.hpp"
#include "support.hpp"

namespace samebits::detail::tfjs {
namespace {

TEST(Alea, NumbersPrintAsInJavaScript) {
  const std::pair<double, const char*> cases[] = {{0x1p63, "9223372036854776000"},
                                                  {12.5, "12.5"},
                                                  {1e-6, "0.000001"},
                                                  {1.5e-7, "1.5e-7"},
                                                  {-0.0, "0"},
                                                  {1e20, "100000000000000000000"},
                                                  {1e21, "1e+21"},
                                                  {-0.25, "-0.25"},
                                                  {5e-324, "5e-324"}};
  for (const auto& [number, text] : cases) EXPECT_EQ(javascript_text(number), text);
}

}  // namespace
}  // namespace samebits::detail::tfjs
