#include <iostream>

#include <filter/estimate.hpp>
#include <filter/file.hpp>

using namespace soden::filter;

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const Key key;
  BloomFilter ours{shape_for(1'000, 0.001, key)};
  BloomFilter theirs = ours;
  ours.add(key.mark("ada"));
  theirs.add(key.mark("ben"));
  ours.merge(theirs);
  save(ours, argv[1]);

  const auto names = open_as<BloomFilter>(argv[1]);
  std::cout << "about " << estimate_size(names) << " names\n";
  return names.may_contain(key.mark("ben")) && !names.may_contain(key.mark("cy")) ? 0 : 1;
}
