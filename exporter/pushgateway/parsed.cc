#include "exporter/pushgateway/parsed.h"

#include <absl/strings/ascii.h>
#include <absl/strings/charconv.h>
#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace heartwatch::push {
namespace {

constexpr size_t kMaxLabelsInPush = 2'000'000;

}  // namespace

std::string_view Parsed::Keep(std::string_view value) {
  AppendEscaped(value, texts_.emplace_front());
  return texts_.front();
}

absl::Status Parsed::Count(size_t labels) {
  labels_ += labels;
  if (++series_ > kMaxSeries || families.size() > kMaxFamilies) return GroupTooLarge();
  if (labels_ <= kMaxLabelsInPush) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("the limit for one push is {} labels", kMaxLabelsInPush));
}

size_t LengthOfName(std::string_view text, bool of_metric) {
  if (text.empty() || absl::ascii_isdigit(static_cast<unsigned char>(text[0]))) return 0;
  const auto fits = [of_metric](unsigned char byte) {
    return absl::ascii_isalnum(byte) || byte == '_' || (of_metric && byte == ':');
  };
  return static_cast<size_t>(std::ranges::find_if_not(text, fits) - text.begin());
}

bool IsPushableLabel(std::string_view name) {
  return !name.empty() && LengthOfName(name, false) == name.size() && !name.starts_with("__") &&
         name != kTenantLabel;
}

std::optional<double> ParseFloat(std::string_view text) {
  const bool has_sign = text.starts_with('+') || text.starts_with('-');
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = absl::from_chars(text.begin(), text.end(), value);
  const bool too_small = error == std::errc::result_out_of_range && std::abs(value) < 1;
  if (end != text.end() || (error != std::errc() && !too_small)) return std::nullopt;
  if (text.find_first_of("xX") != std::string_view::npos) return std::nullopt;
  if (std::isnan(value) && (has_sign || text.size() != 3)) return std::nullopt;
  return value;
}

void AppendFloat(double value, std::string& to) {
  if (!std::isfinite(value)) {
    to += std::isnan(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    return;
  }
  std::array<char, 32> digits{};
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e6);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  to.append(digits.data(),
            std::to_chars(digits.begin(), digits.end(), value == 0 ? 0 : value, format).ptr);
}

}  // namespace heartwatch::push
