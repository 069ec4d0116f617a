#pragma once

#include <absl/status/statusor.h>

#include "evaluator/config/config.h"

// Agent settings that come as JSON, from the API or from the agent itself. They are read by the
// code that reads the file's, but `${NAME}` is plain text in them, and they name no file or
// command.

namespace heartwatch {

inline constexpr size_t kMaxDeclarationBytes = 32 << 10;
inline constexpr size_t kMostDeclaredExpressions = 10;

// Checks which keys it has, and sets `settings` and `key`. `id` may be repeated in it.
absl::StatusOr<Declaration> ReadDeclaration(std::string_view json, Source source,
                                            const std::string& id);

// Checks its values. An error starts with the key at fault.
absl::Status CheckDeclaration(const Declaration& declaration, const std::string& id,
                              const Config& config);

// Refuses all that no Kubernetes object calls for, such as a key or a route of its own.
absl::Status CheckWatchersDeclaration(const Declaration& declaration);

// The settings that a declaration keeps when its agent leaves its tenant, as JSON.
std::string SettingsWithoutTenant(const Declaration& declaration);

// Whether its agent, which `tenants` list now, has left the tenant that it was declared by or for.
bool IsDisowned(const Declaration& declaration, const std::vector<std::string>& tenants);

// As much of it as still fits the configuration, with `problem` saying what does not.
Layer LayerOf(const Declaration& declaration, bool disowned, const Config& config);

}  // namespace heartwatch
