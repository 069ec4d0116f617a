#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

namespace heartwatch {

// These return raw bytes, not hex.
std::string Sha256(std::string_view data);
std::string Sha1(std::string_view data);

// The same in every build, unlike std::hash, so it may be stored or sent.
uint64_t StableHash(std::string_view data);

std::string Hex(std::string_view bytes);
std::string HmacSha256Hex(std::string_view key, std::string_view data);
std::string RandomHex(size_t bytes);

// Formats the first 32 digits of `hex` as a version 4 UUID.
std::string AsUuid(std::string hex);
inline std::string RandomUuid() { return AsUuid(RandomHex(16)); }

bool EqualInConstantTime(std::string_view left, std::string_view right);

// The content of a PEM file that has at least one certificate.
absl::StatusOr<std::string> ReadCertificates(const std::string& path);

}  // namespace heartwatch
