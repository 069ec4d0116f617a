#include "exporter/kubernetes/faults.h"

#include <fmt/core.h>

#include "exporter/kubernetes/json.h"

namespace heartwatch::kubernetes {
namespace {

using Weight = Fault::Weight;

// So that the kubectl line after it is never cut from a message.
constexpr size_t kLongestQuote = 250;

Fault OfPod(Element pod, Weight weight, std::string_view text) {
  const std::string name = TextOf(pod, "/metadata/name");
  return {weight, fmt::format("Pod {} {}", name, text),
          KubectlLine(TextOf(pod, "/metadata/namespace"), "describe pod " + name), std::nullopt};
}

Fault OfContainer(Element pod, Element status, std::string_view text) {
  const auto is_this = [&](Element other) {
    return TextOf(other, "/name") == TextOf(status, "/name");
  };
  const bool init = std::ranges::any_of(ItemsAt(pod, "/status/initContainerStatuses"), is_this);
  Fault fault = OfPod(pod, Weight::kBroken, "");
  fault.text = fmt::format("{} {} of Pod {} {}", init ? "Init container" : "Container",
                           TextOf(status, "/name"), TextOf(pod, "/metadata/name"), text);
  return fault;
}

// `state` is "state" or "lastState". The message of an exit is left out: it can be the end of the
// container's log, which only `include_output` may send to a receiver.
Fault OfExit(Element pod, Element status, const std::string& state, std::string_view text) {
  const std::string reason = TextOf(status, "/" + state + "/terminated/reason");
  const std::optional<int64_t> code = NumberAt(status, "/" + state + "/terminated/exitCode");
  const std::string how =
      fmt::format(" {}exit code {}",
                  reason.empty() || reason == "Error" ? std::string() : Shorten(reason, 50) + ", ",
                  code.value_or(0));
  Fault fault = OfContainer(pod, status, code ? fmt::format("{}:{}", text, how) : text);
  fault.exit_code = code;
  fault.command =
      KubectlLine(TextOf(pod, "/metadata/namespace"),
                  fmt::format("logs {} -c {}{} --tail=50", TextOf(pod, "/metadata/name"),
                              TextOf(status, "/name"), state == "state" ? "" : " --previous"));
  return fault;
}

bool IsSidecar(Element pod, Element status) {
  return std::ranges::any_of(ItemsAt(pod, "/spec/initContainers"), [&](Element container) {
    return TextOf(container, "/name") == TextOf(status, "/name") &&
           TextOf(container, "/restartPolicy") == "Always";
  });
}

Fault PresentFault(Element pod, Element status) {
  if (NumberAt(status, "/state/terminated/exitCode").value_or(0) != 0) {
    // A sidecar is killed when the others have ended.
    return IsSidecar(pod, status) ? Fault() : OfExit(pod, status, "state", "ended");
  }
  const std::string waits_for = TextOf(status, "/state/waiting/reason");
  if (waits_for == "CrashLoopBackOff") {
    return OfExit(pod, status, "lastState", "is in CrashLoopBackOff");
  }
  if (waits_for.empty() || waits_for == "ContainerCreating" || waits_for == "PodInitializing") {
    return {};
  }
  return OfContainer(pod, status,
                     "cannot start: " + ReasonAndMessage(status["state"]["waiting"].value()));
}

}  // namespace

std::optional<Element> ConditionOf(Element object, std::string_view type, std::string_view status) {
  for (const Element condition : ItemsAt(object, "/status/conditions")) {
    if (TextOf(condition, "/type") != type) continue;
    if (status.empty() || TextOf(condition, "/status") == status) return condition;
  }
  return std::nullopt;
}

std::string ReasonAndMessage(Element json) {
  std::vector<std::string> parts{TextOf(json, "/reason"), OneLine(TextOf(json, "/message"))};
  std::erase(parts, "");
  std::string text = Shorten(Join(parts, ": "), kLongestQuote);
  if (text.ends_with('.')) text.pop_back();
  return text.empty() ? "no reason is given" : text;
}

std::vector<Element> ContainerStatuses(Element pod) {
  std::vector<Element> statuses = ItemsAt(pod, "/status/containerStatuses");
  std::ranges::copy(ItemsAt(pod, "/status/initContainerStatuses"), std::back_inserter(statuses));
  return statuses;
}

std::optional<Fault> DisruptionOf(Element pod) {
  const std::optional<Element> cause = TextOf(pod, "/status/reason").empty()
                                           ? ConditionOf(pod, "DisruptionTarget", "True")
                                           : pod["status"].value();
  if (!cause) return std::nullopt;
  return OfPod(pod, Weight::kBroken, "was stopped: " + ReasonAndMessage(*cause));
}

Fault FaultOf(Element pod) {
  for (const Element status : ContainerStatuses(pod)) {
    if (Fault fault = PresentFault(pod, status); fault.IsDefinite()) return fault;
  }
  if (const std::optional<Element> unplaced = ConditionOf(pod, "PodScheduled", "False")) {
    return OfPod(pod, Weight::kUnschedulable, "has no node: " + ReasonAndMessage(*unplaced));
  }
  const std::string phase = TextOf(pod, "/status/phase");
  return OfPod(pod, Weight::kUnready,
               phase == "Running" ? "runs, but is not ready" : "is " + phase);
}

std::vector<Fault> ExitsOf(Element pod) {
  const std::vector<Element> statuses = ItemsAt(pod, "/status/containerStatuses");
  if (statuses.size() < ItemsAt(pod, "/spec/containers").size()) return {};
  std::vector<Fault> exits;
  for (const Element status : statuses) {
    if (NumberAt(status, "/state/terminated/exitCode") == 0) continue;
    if (!exits.emplace_back(PresentFault(pod, status)).exit_code) return {};
  }
  return exits;
}

Fault LastCrashOf(Element pod, Element status) {
  return OfExit(pod, status, "lastState", "was restarted");
}

std::string Describe(const Fault& fault) {
  return fault.text.empty() ? "" : fmt::format("{}. Check: {}", fault.text, fault.command);
}

}  // namespace heartwatch::kubernetes
