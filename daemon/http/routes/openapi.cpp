#include <boost/algorithm/string/case_conv.hpp>

#include "daemon/http/embedded.hpp"
#include "daemon/http/routes.hpp"

namespace soden {
namespace {

/// The least of the scopes that every release knows.
Scope broad_scope_for(const Route& route) {
  for (const Scope scope : {Scope::none, Scope::check, Scope::write}) {
    if (Scopes{scope}.allows(route.scope)) return scope;
  }
  return Scope::admin;
}

/// The file has each route's request and replies. Its summary and scope come from its declaration.
Json openapi_document(const Call& /*call*/) {
  Json document = Json::parse(embedded_files().at("openapi.json"));
  for (const Route& route : declared_routes()) {
    document.at("paths")
        .at(route.path)
        .at(boost::to_lower_copy(route.method))
        .update({{"summary", route.summary},
                 {"x-scope", name_of(broad_scope_for(route))},
                 {"x-least-scope", name_of(route.scope)}});
  }
  return document;
}

const Routes openapi_routes{
    {"GET", "/openapi.json", Scope::status, "This document", on(Lane::short_calls, openapi_document)},
};

}  // namespace
}  // namespace soden
