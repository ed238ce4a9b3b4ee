#include "daemon/identifiers/composed.hpp"

#include <stdexcept>

#include <unicode/normalizer2.h>

namespace soden {

std::string composed(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string result;
  icu::StringByteSink sink{&result};
  if (const icu::Normalizer2* composer = icu::Normalizer2::getNFCInstance(status))
    composer->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw std::runtime_error{u_errorName(status)};
  return result;
}

}  // namespace soden
