#include "evaluator/store/push_groups.h"

#include "evaluator/store/database.h"
#include "evaluator/store/records.h"

namespace heartwatch {

std::string EncodeGroup(const push::Group& group) {
  return Encode(GroupRecord{group.name->tenant, group.name->labels, group.pushed_at,
                            group.failed_at, group.first_at, group.heard_at, group.steady_since});
}

push::Group DecodeGroup(std::string_view json, std::string_view text) {
  auto record = Decode<GroupRecord>(json);
  std::optional<push::Metrics> metrics = push::Metrics::FromText(text);
  if (!metrics || !record.labels.contains("job"))
    throw Unusable("damaged: a pushed group cannot be read");
  return {push::NameGroup(std::move(record.tenant), std::move(record.labels)),
          std::make_shared<const push::Metrics>(*std::move(metrics)),
          record.pushed_at,
          record.failed_at,
          record.first_at,
          record.heard_at,
          record.steady_since};
}

}  // namespace heartwatch
