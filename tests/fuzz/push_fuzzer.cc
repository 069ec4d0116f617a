// A push in each format, and its path. Whatever is taken must make a scrape that reads back as the
// same series, and must survive the store and the listing.

#include "exporter/http/snappy.h"
#include "exporter/pushgateway/listing.h"
#include "exporter/pushgateway/parsed.h"
#include "exporter/pushgateway/scrape.h"
#include "tests/fuzz/fuzz.h"

namespace heartwatch {
namespace {

using namespace push;

std::string Written(const std::function<void(const Sink&)>& write) {
  std::string text;
  write([&](std::string_view piece) {
    text += piece;
    return true;
  });
  return text;
}

void CheckGroup(const Labels& labels, const absl::StatusOr<MetricsPtr>& metrics) {
  if (!metrics.ok()) return CheckError(metrics.status());
  const Group group{NameGroup("", labels), *metrics};
  REQUIRE(ParseAgentId(group.name->agent).value_or("") == group.name->agent);
  const std::optional<Metrics> stored = Metrics::FromText((*metrics)->text());
  REQUIRE(stored && stored->text() == (*metrics)->text() && stored->HasSameSeries(**metrics));

  const std::string scrape = Written([&](const Sink& sink) {
    WriteScrape({&group, 1}, true, sink);
  });
  Parsed again;
  REQUIRE(IsUtf8(scrape) && ParseText(scrape, again).ok() && again.flaw.ok());
  REQUIRE(scrape.find("\nheartwatch_") == std::string::npos);
  const std::string listing = Written([&](const Sink& sink) { WriteListing({&group, 1}, sink); });
  REQUIRE(
      ReadListing(listing, [&](const Listed& listed) { REQUIRE(listed.labels == labels); }).ok());
}

}  // namespace

void Fuzz(std::string_view input) {
  for (const auto parse : {ParseText, ParseProtobuf}) {
    const Labels labels{{"job", "a"}};
    Parsed parsed;
    const absl::Status read = parse(input, parsed);
    CheckGroup(labels, read.ok() ? Render(parsed, labels) : read);
  }
  const std::vector<std::string_view> parts = Split(input, '/');
  const auto labels = ParseGroupLabels(std::vector<std::string>(parts.begin(), parts.end()));
  labels.ok() ? CheckGroup(*labels, NoMetrics()) : CheckError(labels.status());
  ReadListing(std::string(input), [](const Listed& listed) {
    CheckGroup(listed.labels, listed.metrics);
  }).IgnoreError();
  IsProtobuf(input);
  ExpandSnappy(input, 1 << 20).IgnoreError();
}

}  // namespace heartwatch
