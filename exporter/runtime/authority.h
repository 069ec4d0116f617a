#pragma once

#include <cstdint>
#include <functional>

namespace heartwatch {

// How much a core may do to the world, which depends on how sure its instance is that it leads.
// Each allows what those before it do.
enum class Authority : uint8_t {
  kNone,
  kPage,            // Answer requests and send messages.
  kFinishCommands,  // But start none.
  kFull,
};

// Asked before each deed, from any thread.
using AuthoritySource = std::function<Authority()>;

}  // namespace heartwatch
