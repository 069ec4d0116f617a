#include "evaluator/base/packing.h"

#include "evaluator/fleet/agent_fields.h"

namespace heartwatch {

template class Packed<Agent>;
template class Packed<Event>;

}  // namespace heartwatch
