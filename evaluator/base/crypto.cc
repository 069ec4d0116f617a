#include "evaluator/base/crypto.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <unistd.h>
#include <zlib.h>

#include <system_error>

#include <memory>

#include "evaluator/base/files.h"

namespace heartwatch {
namespace {

unsigned char* Bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string Digest(const EVP_MD* kind, std::string_view data) {
  std::string digest(static_cast<size_t>(EVP_MD_get_size(kind)), '\0');
  EVP_Digest(data.data(), data.size(), Bytes(digest), nullptr, kind, nullptr);
  return digest;
}

}  // namespace

std::string Sha256(std::string_view data) {
  static const EVP_MD* const kSha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return Digest(kSha256, data);
}

std::string Sha1(std::string_view data) {
  static const EVP_MD* const kSha1 = EVP_MD_fetch(nullptr, "SHA1", nullptr);
  return Digest(kSha1, data);
}

uint64_t StableHash(std::string_view data) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size());
}

std::string Hex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

std::string HmacSha256Hex(std::string_view key, std::string_view data) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(data.data()), data.size(), Bytes(digest), nullptr);
  return Hex(digest);
}

std::string RandomHex(size_t bytes) {
  std::string random(bytes, '\0');
  if (getentropy(random.data(), bytes) != 0) {
    throw std::system_error(errno, std::generic_category(), "getentropy");
  }
  return Hex(random);
}

std::string AsUuid(std::string hex) {
  hex.resize(32);
  hex[12] = '4';
  hex[16] = "89ab"[hex[16] & 3];
  for (const size_t dash : {20U, 16U, 12U, 8U}) hex.insert(dash, 1, '-');
  return hex;
}

bool EqualInConstantTime(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

absl::StatusOr<std::string> ReadCertificates(const std::string& path) {
  constexpr size_t kMaxBytes = 4 << 20;
  absl::StatusOr<std::string> pem = ReadFile(path, kMaxBytes);
  if (!pem.ok()) return pem;
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem->data(), static_cast<int>(pem->size())), &BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> first(
      PEM_read_bio_X509_AUX(input.get(), nullptr, nullptr, nullptr), &X509_free);
  return first ? pem : absl::InvalidArgumentError(path + ": expected certificates in PEM form");
}

}  // namespace heartwatch
