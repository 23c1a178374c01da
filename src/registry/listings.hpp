#pragma once

#include <string>
#include <vector>

namespace samebits::detail {

/// A table of a family's that the command line prints, such as the known cards.
struct Listing {
  const char* name;
  const char* doc;
  std::string (*text)();
};

/// The listings of all families. src/generated/families.cpp defines it.
std::vector<Listing> all_listings();

}  // namespace samebits::detail
