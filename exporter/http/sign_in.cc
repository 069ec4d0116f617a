#include "exporter/http/sign_in.h"

#include <fmt/core.h>

#include "evaluator/base/glob.h"
#include "exporter/http/errors.h"

namespace heartwatch {
namespace {

constexpr size_t kLongestUser = 254;  // As for a mail address.

std::vector<std::string_view> ValuesOf(const Request& request, const std::string& header) {
  std::vector<std::string_view> values;
  for (const auto& [name, value] : request.headers()) {
    if (Lower(name) == Lower(header)) values.push_back(Trim(value));
  }
  return values;
}

// A proxy that adds its header to the visitor's own sends two, or one with a comma. Either could be
// the visitor's, so neither is believed.
absl::StatusOr<std::string> UserIn(const Request& request, const std::string& header) {
  const std::vector<std::string_view> values = ValuesOf(request, header);
  const auto refusal = [&](std::string_view fault) {
    return WithCode(ErrorCode::kNotSignedIn,
                    absl::PermissionDeniedError(fmt::format("the proxy's {} {}", header, fault)));
  };
  if (values.empty() || values[0].empty()) return refusal("names nobody: sign in");
  if (values.size() > 1 || Contains(values[0], ',')) return refusal("names more than one user");
  if (values[0].size() > kLongestUser || OneLine(values[0]) != values[0])
    return refusal("is not a name of up to 254 bytes of UTF-8");
  return Composed(values[0]);
}

// The name of a group in a directory has commas itself, such as "CN=sre,OU=groups".
bool ListsGroup(std::string_view header, const std::string& group) {
  const auto between_commas = [](std::string_view text) {
    std::string parts = ",";
    for (const std::string_view part : Split(text, ',')) parts.append(Trim(part)).append(",");
    return parts;
  };
  return between_commas(Composed(RepairUtf8(header))).find(between_commas(group)) !=
         std::string::npos;
}

std::vector<Grant> GrantsOf(const std::string& user, const Request& request,
                            const SignIn& sign_in) {
  const std::vector<std::string_view> groups = ValuesOf(request, sign_in.groups_header);
  const auto fits = [&](const Grant& grant) {
    const auto lists_it = [&](std::string_view header) { return ListsGroup(header, grant.group); };
    return (grant.user.empty() || GlobMatches(grant.user, Lower(user))) &&
           (grant.group.empty() || std::ranges::any_of(groups, lists_it));
  };
  std::vector<Grant> grants;
  std::ranges::copy_if(sign_in.grants, std::back_inserter(grants), fits);
  return grants;
}

}  // namespace

absl::StatusOr<Caller> SignedIn(const Request& request, const SignIn& sign_in, std::string secret) {
  if (!request.CheckHeaders().ok()) return request.CheckHeaders();
  absl::StatusOr<std::string> user = UserIn(request, sign_in.user_header);
  if (!user.ok()) return user.status();
  Person person{GrantsOf(*user, request, sign_in), {}};
  if (person.grants.empty()) {
    return WithCode(
        ErrorCode::kNoGrant,
        absl::PermissionDeniedError(fmt::format(
            "you are signed in as {}, who has no role here: ask {}", *user, sign_in.contact)));
  }
  for (const Grant& grant : person.grants) AddMissing({grant.tenant}, person.tenants);
  if (Contains(person.tenants, "")) person.tenants.clear();
  std::ranges::sort(person.tenants);
  const Role role = std::ranges::max(person.grants, {}, &Grant::role).role;
  return Caller{{role, "", "", *std::move(user)},
                std::move(secret),
                std::make_shared<const Person>(std::move(person))};
}

}  // namespace heartwatch
