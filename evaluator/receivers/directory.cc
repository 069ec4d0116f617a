#include <fmt/core.h>

#include <filesystem>

#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/ticket.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::directory {
namespace {

constexpr size_t kMaxTicketBytes = 64 << 20;

// The same for a retry, which then replaces the file.
std::string FileName(const Delivery& delivery) {
  const Notification& first = delivery.first();
  if (first.quiet) return ".heartwatch-test";
  std::string subject(delivery.members.size() == 1 ? Head(first.event.agent, 80) : "many");
  std::ranges::replace_if(
      subject, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
  return fmt::format("{}-{}-{}.md",
                     absl::FormatTime("%Y%m%dT%H%M%SZ", ToAbsl(first.since), absl::UTCTimeZone()),
                     subject, first.incident);
}

class Directory : public BlockingTransport {
 public:
  explicit Directory(const Fields& keys) : path_(keys.Require("path").Path()) {}

  // Writes a ticket as a Markdown file, or adds later news to one.
  [[nodiscard]] Outcome Carry(const Delivery& delivery, const Links& links,
                              Time /*now*/) const override {
    const Notification& first = delivery.first();
    const std::string name = first.handle.ends_with(".md") ? first.handle : FileName(delivery);
    const std::string path = path_ / name;
    const std::string body = TicketBody(delivery, links);

    std::string text =
        fmt::format("# {}\n\n{}", Markup(Dialect::kMarkdown).Text(MessageTitle(delivery)), body);
    if (const News news = NewsOf(delivery); news != News::kPage && !first.quiet) {
      const char* heading = news == News::kRecovery ? "Recovered" : "Acknowledged";
      // Someone may have edited the ticket since, or removed it.
      if (const absl::StatusOr<std::string> before = ReadFile(path, kMaxTicketBytes); before.ok()) {
        text = before->ends_with(body) ? *before
                                       : fmt::format("{}\n### {}\n\n{}", *before, heading, body);
      }
    }
    std::error_code reported_below;
    std::filesystem::create_directories(path_, reported_below);
    const absl::Status written = ReplaceFile(path, text, 0640);
    if (!written.ok()) return {Result::kRetry, Cause(written), 0s, ""};
    return {Result::kDelivered, "wrote " + name, 0s, name};
  }

 private:
  std::filesystem::path path_;
};

}  // namespace

ReceiverType Type() {
  return {.name = "directory",
          .keys = {ConfigKey{"path", takes::Path(),
                             "The directory in which each ticket is written as a Markdown file."}
                       .Required()},
          .can = {.audience = Audience::kTickets, .pace = 1s},
          .networked = false,
          .read = ReadInto<Directory>};
}

}  // namespace heartwatch::directory
