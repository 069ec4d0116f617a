#pragma once

#include "exporter/http/response.h"

namespace heartwatch {

// Something for a browser, with the Content-Security-Policy.
Response Page(int status, std::string_view type, std::string body);

// A page with one short message, which is HTML. `root` leads from its address to the status page.
Response NotePage(int status, std::string_view root, const std::string& content);
Response RefusalPage(const absl::Status& error);

std::string EscapeHtml(std::string_view text);

}  // namespace heartwatch
