#pragma once

#include "exporter/http/response.h"

namespace heartwatch {

// Something for a browser, with the Content-Security-Policy.
Response Page(int status, std::string_view type, std::string body);

}  // namespace heartwatch
