// Pushgateway's routes.

#include "evaluator/base/json.h"
#include "evaluator/base/status.h"
#include "evaluator/config/encoding.h"
#include "exporter/api/handlers.h"
#include "exporter/api/intake.h"
#include "exporter/api/push_operations.h"
#include "exporter/cluster/forwarder.h"
#include "exporter/http/gzip.h"
#include "exporter/ingest/packet.h"
#include "exporter/ingest/refused_agent.h"
#include "exporter/metrics/exposition.h"
#include "exporter/pushgateway/listing.h"
#include "exporter/pushgateway/parsed.h"
#include "exporter/pushgateway/scrape.h"

namespace heartwatch {
namespace {

// Its clients show the body of an error as it is.
Response RefusePush(const Call& call, const absl::Status& error) {
  if (ErrorCodeOf(error) != ErrorCode::kNotStored) Intake(call).TakeOne(error).IgnoreError();
  return WithCodeHeader({HttpStatusOf(error), kTextType, Cause(error) + "\n"}, error);
}

absl::StatusOr<push::GroupNamePtr> GroupInPath(const Call& call) {
  absl::StatusOr<Labels> labels = push::ParseGroupLabels(std::span(call.request.path()).subspan(1));
  if (!labels.ok()) return labels.status();
  return operations::GroupMeantBy(call, *std::move(labels));
}

// Few clients try again, so a large body waits for its `slot` instead of being turned away.
absl::StatusOr<std::string> ReadPushBody(const Call& call, ReadSlots::Slot& slot) {
  return call.request.ReadBody(push::kMaxBytes, [&](const std::string& body) {
    if (!slot && body.size() > kMaxBodyBytes)
      slot = call.backend.large_pushes.Await(call.caller.tenant);
  });
}

absl::Status ParseBody(const Call& call, std::string& body, push::Parsed& parsed) {
  if (push::IsProtobuf(call.request.Header("Content-Type"))) return ParseProtobuf(body, parsed);
  // Windows PowerShell writes UTF-16.
  if (body.starts_with("\xFF\xFE") || body.starts_with("\xFE\xFF"))
    body = DecodeYaml(body).value_or(body);
  return ParseText(body, parsed);
}

}  // namespace

Answer PushGroup(Call& call) {
  const absl::StatusOr<push::GroupNamePtr> name = GroupInPath(call);
  if (!name.ok()) return RefusePush(call, name.status());
  ReadSlots::Slot slot;
  absl::StatusOr<std::string> body = ReadPushBody(call, slot);
  push::Parsed parsed;
  const absl::Status read = body.ok() ? ParseBody(call, *body, parsed) : body.status();
  const push::Push push{.name = *name,
                        .metrics = read.ok() ? Render(parsed, (*name)->labels) : read,
                        .replaces = call.request.method() == "PUT",
                        .readable = read.ok() || absl::IsResourceExhausted(read),
                        .relayed = Forwarder::HasRelayed(call.request)};
  // A body that has broken off says nothing of its job.
  const absl::Status taken = absl::IsDeadlineExceeded(read) ? read : operations::Push(call, push);
  if (!taken.ok()) return RefusePush(call, RefusedFor((*name)->agent, taken));
  call.backend.telemetry.CountAccepted(1);
  return Response(200, kTextType);
}

Answer DeleteGroup(Call& call) {
  const absl::StatusOr<push::GroupNamePtr> name = GroupInPath(call);
  const absl::Status deleted = name.ok() ? operations::DeleteGroup(call, **name) : name.status();
  return deleted.ok() ? Response(202, kTextType) : RefusePush(call, deleted);
}

Answer WipeGroups(Call& call) {
  if (absl::Status wiped = operations::WipeGroups(call); !wiped.ok()) return wiped;
  return Response(202, kTextType);
}

Answer ListGroups(Call& call) {
  Response response(200, kJsonType);
  response.stream = [groups = std::make_shared<std::vector<push::Group>>(operations::Groups(call))](
                        const Sink& sink) { WriteListing(*groups, sink); };
  return CompressedFor(call.request, std::move(response));
}

std::function<void(const Sink&)> PushedSeries(const Call& call) {
  return [groups = std::make_shared<std::vector<push::Group>>(operations::Groups(call)),
          of_all = call.caller.SeesAll()](const Sink& sink) { WriteScrape(*groups, of_all, sink); };
}

Answer GetPushedMetrics(Call& call) {
  Response response(200, kExpositionType);
  response.stream = PushedSeries(call);
  return CompressedFor(call.request, std::move(response));
}

Answer ImportGroups(Call& call) {
  ReadSlots::Slot slot;
  const absl::StatusOr<std::string> body = ReadPushBody(call, slot);
  if (!body.ok()) return body.status();
  Json refused = Json::array();
  const auto refuse = [&](const Labels& labels, const absl::Status& why) {
    refused.push_back({{"labels", labels}, {"error", Cause(why)}});
  };
  std::vector<push::Group> groups;
  const absl::Status read = push::ReadListing(*body, [&](const push::Listed& listed) {
    const absl::StatusOr<push::GroupNamePtr> name =
        listed.metrics.ok() ? operations::GroupMeantBy(call, listed.labels)
                            : listed.metrics.status();
    if (!name.ok()) return refuse(listed.labels, name.status());
    groups.push_back({*name, *listed.metrics, listed.pushed_at, listed.failed_at});
  });
  if (!read.ok()) return read;
  const auto results = operations::ImportGroups(call, groups);
  if (!results.ok()) return results.status();

  Json imported = Json::array();
  for (size_t i = 0; i < groups.size(); ++i) {
    const push::Group& group = groups[i];
    if (!(*results)[i].ok()) refuse(group.name->labels, (*results)[i].status());
    if (!(*results)[i].value_or(false)) continue;
    imported.push_back({{"agentId", group.name->agent},
                        {"pushedAt", OrNull(group.pushed_at)},
                        {"lastPushSuccessful", group.failed_at <= group.pushed_at}});
  }
  return JsonResponse(Dump({{"imported", imported}, {"refused", refused}}));
}

}  // namespace heartwatch
