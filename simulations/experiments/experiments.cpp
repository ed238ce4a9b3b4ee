#include "simulations/experiments/experiments.hpp"

namespace soden::experiments {

std::span<const Experiment> all_experiments() {
  static constexpr std::string_view textbook = "The textbook formula";
  static constexpr std::string_view hung =
      "Nguyễn Xuân Vĩnh Hưng, master's thesis, Ho Chi Minh City University of Technology, 2024";
  static constexpr std::string_view liu = "The mergeCBF of Liu, Xu, Tian and Zhang, IEEE Access, 2021";
  static constexpr std::string_view xie = "Xie Kun, doctoral thesis, Hunan University, 2007";
  static constexpr Experiment experiments[] = {
      {"rates", "False positives against size and hashes", textbook, 6, measure_rates},
      {"capacity", "One shared filter at 5 and 25 million entries", hung, 25, measure_capacity},
      {"overflow", "Counter overflow, with and without shared entries", hung, 8, measure_overflow},
      {"deletion", "Deleting after a merge", liu, 8, measure_deletion},
      {"basket", "The basket filter's saving", xie, 3, measure_basket},
      {"scalable", "Scalable against dynamic filters", xie, 4, measure_scalable},
      {"combined", "Combined against separate attributes", xie, 3, measure_combined},
      {"algebra", "The algebra of filters", xie, 2, measure_algebra},
      {"distance", "The accuracy of distance", xie, 8, measure_distance},
      {"resending", "Resending a filter only past a distance", xie, 6, measure_resending}};
  return experiments;
}

}  // namespace soden::experiments
