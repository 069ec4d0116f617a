#include "tests/unit/api/served.h"

#include <fmt/core.h>

#include "exporter/api/routes.h"
#include "exporter/healthchecks/routes.h"

namespace heartwatch {
namespace {

thread_local int turns_taken = 0;

class BodyInMemory : public BodyReader {
 public:
  explicit BodyInMemory(const Asking& asking) : asking_(asking) {}

  absl::StatusOr<size_t> Read(std::span<char> into, Duration /*patience*/) override {
    const size_t count = asking_.body.copy(into.data(), into.size(), read_);
    if (read_ + count > asking_.breaks_off_at) return absl::DeadlineExceededError("it broke off");
    read_ += count;
    return count;
  }
  [[nodiscard]] bool MustBeAsked() const override { return false; }
  [[nodiscard]] size_t read() const { return read_; }

 private:
  const Asking& asking_;
  size_t read_ = 0;
};

Changes Seeded() {
  Changes stored;
  stored.bookmark.key_seed = "seed";
  return stored;
}

}  // namespace

ConfigPtr ServedConfig(const std::string& more_yaml, std::string_view acme) {
  std::string yaml = fmt::format(
      "tenants: {{acme: {{agents: [shared], {}}}, rival: {{agents: [shared]}}}}\ntokens:\n", acme);
  for (const std::string_view role : kNames<Role>) {
    yaml += fmt::format("- {{token: {0}, role: {0}}}\n", role);
    for (const char* tenant : {"acme", "rival"})
      yaml += fmt::format("- {{token: {0}-{1}, role: {1}, tenant: {0}}}\n", tenant, role);
  }
  return Must(ParseConfig(yaml + more_yaml));
}

std::string Reply::Outcome() const {
  const Json body = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  std::string code = body.is_object() ? body.value("code", "") : "";
  const std::vector<std::string> words = SplitWords(OneLine(headers));
  if (words.size() > 1 && words[0] == "Heartwatch-Error-Code:") code = words[1];
  return std::string(Trim(fmt::format("{} {}", status, code)));
}

std::array<Api, 2> Served::Apis() { return {OwnApi(), healthchecks::ManagementApi()}; }

Served::Served(const std::string& more_yaml) : Served(ServedConfig(more_yaml), {}) {}

Served::Served(const ConfigPtr& config, Clocks clocks)
    : engine_(config, Seeded(), {}, std::move(clocks)),
      store_(engine_, Must(Store::Open(scratch_.Path("store"))), telemetry_),
      backend_{engine_,
               store_,
               telemetry_,
               scratch_.Path("store"),
               "signing key",
               [](const std::string&) { return std::string("nothing"); },
               [] { return true; }},
      storing_([this] { store_.Run(); }) {
  // The engine asks when each loop is due at the end of every turn.
  const auto count_turn = [](const Core&) {
    ++turns_taken;
    return kNever;
  };
  engine_.WakeWhen(count_turn, [] {});
}

void Served::Exchange(const Asking& asking, const std::function<void(Response, size_t)>& take) {
  const std::string_view line = asking.line;
  const std::string_view target = line.substr(line.find(' ') + 1);
  const std::string bearer = "Bearer " + asking.token;
  RequestHead head;
  head.method = line.substr(0, line.find(' '));
  head.path = target.substr(0, target.find('?'));
  head.query = target.substr(std::min(head.path.size() + 1, target.size()));
  head.headers = {{"Authorization", bearer}, {"X-Api-Key", asking.token}};
  for (const auto& [name, value] : asking.headers) head.headers.emplace_back(name, value);
  head.body_length = asking.chunked ? -1 : std::ssize(asking.body);
  head.has_body = !asking.body.empty();
  head.missing_headers = asking.missing_headers;
  head.missing_body = asking.missing_body;
  BodyInMemory body(asking);
  Request request(std::move(head), body);
  Response response = Dispatch(Apis(), request, backend_);
  take(std::move(response), body.read());
}

Reply Served::Ask(const Asking& asking) {
  Reply reply{};
  Exchange(asking, [&](const Response& response, size_t read) {
    reply = {response.status, response.headers, response.body, read};
    if (!response.stream) return;
    response.stream([&](std::string_view piece) {
      reply.text += piece;
      return true;
    });
  });
  return reply;
}

Json Served::Do(const std::string& line, const std::string& body) {
  const Reply reply = Ask({line, "admin", body});
  if (reply.status >= 300) throw std::runtime_error(line + ": " + reply.text);
  return reply.json();
}

Response Served::Begin(const Asking& asking) {
  Response begun(0, "");
  Exchange(asking, [&](Response response, size_t) { begun = std::move(response); });
  return begun;
}

void Served::Register(const std::string& prefix, int count, const std::string& fields) {
  std::string lines;
  for (int i = 0; i < count; ++i) {
    lines += fmt::format(R"({{"agent_id": "{}{}"{}{}}})"
                         "\n",
                         prefix, i, fields.empty() ? "" : ",", fields);
  }
  Do("POST /api/heartbeats", lines);
}

int Served::TurnsOf(const std::function<void()>& work) {
  const int before = turns_taken;
  work();
  return turns_taken - before;
}

}  // namespace heartwatch
