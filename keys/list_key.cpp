#include "keys/list_key.hpp"

#include <boost/endian/conversion.hpp>

namespace soden {

ListKeyId id_of(const voprf::Element& public_key) {
  return boost::endian::load_little_u64(public_key.data());
}

Bytes guarded_input(const Hash& consortium, Mark open) {
  Bytes input = copy_of(consortium);
  input.resize(consortium.size() + sizeof open);
  boost::endian::store_little_u64(&input[consortium.size()], open);
  return input;
}

Mark guarded_mark(const voprf::Output& output) { return boost::endian::load_little_u64(output.data()); }

ListKey::ListKey(const SecretKey& seed, const Hash& consortium)
    : server_{seed, bytes_of("soden list key")}, consortium_{consortium} {}

Mark ListKey::mark(Mark open) const {
  return guarded_mark(server_.evaluate(guarded_input(consortium_, open)));
}

}  // namespace soden
