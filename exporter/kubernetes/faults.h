#pragma once

#include "exporter/kubernetes/objects.h"

// Puts what Kubernetes says of a failure into words for a page.

namespace heartwatch::kubernetes {

// The entry of `status.conditions` with this type, and with this status if one is given.
std::optional<Element> ConditionOf(Element object, std::string_view type,
                                   std::string_view status = "");

// The `reason` and `message` of a condition, or of anything else that has the two. Never empty.
std::string ReasonAndMessage(Element json);

// The statuses of a Pod's containers, and then of its init containers.
std::vector<Element> ContainerStatuses(Element pod);

// Why Kubernetes has stopped a Pod, if it has. Its containers were then only killed.
std::optional<Fault> DisruptionOf(Element pod);

// Why a Pod is not ready.
Fault FaultOf(Element pod);

// The main containers that did not exit with 0. Empty unless all of them have run to their end.
std::vector<Fault> ExitsOf(Element pod);

// The last crash of a container that has restarted.
Fault LastCrashOf(Element pod, Element status);

// "What is wrong. Check: kubectl ...", or nothing.
std::string Describe(const Fault& fault);

}  // namespace heartwatch::kubernetes
