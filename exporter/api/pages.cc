#include "exporter/api/handlers.h"
#include "exporter/api/page.h"
#include "exporter/web/assets.h"

namespace heartwatch {
namespace {

constexpr std::string_view kPageHeaders =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'\r\n"
    "Referrer-Policy: same-origin\r\n";

}  // namespace

Response Page(int status, std::string_view type, std::string body) {
  Response response(status, type, std::move(body));
  response.headers = kPageHeaders;
  return response;
}

Answer GetStatusPage(Call& /*call*/) {
  return Page(200, kHtmlType,
              std::string(Existing(FindAsset("index.html"), "the page to be built in").content));
}

Answer GetAsset(Call& call) {
  const Asset* asset = FindAsset(call.request.path()[1]);
  if (asset == nullptr || asset->name.ends_with(".html"))
    return absl::NotFoundError("no such asset");
  return Page(200, asset->type, std::string(asset->content));
}

}  // namespace heartwatch
