#include <absl/strings/ascii.h>

#include "evaluator/base/status.h"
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

Response NotePage(int status, std::string_view root, const std::string& content) {
  const Asset& frame = Existing(FindAsset("note.html"), "the page to be built in");
  return Page(status, kHtmlType,
              Replace(Replace(frame.content, "{root}", root), "{content}", content));
}

Response RefusalPage(const absl::Status& error) {
  std::string text = EscapeHtml(Cause(error));
  text[0] = absl::ascii_toupper(static_cast<unsigned char>(text[0]));
  return NotePage(HttpStatusOf(error), "./", "<h1>No access</h1><p>" + text + ".</p>");
}

std::string EscapeHtml(std::string_view text) {
  return Replace(Replace(Replace(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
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
