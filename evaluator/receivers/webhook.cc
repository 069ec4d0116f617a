#include <fmt/core.h>

#include "evaluator/base/crypto.h"
#include "evaluator/base/json.h"
#include "evaluator/base/url.h"
#include "evaluator/notify/message.h"
#include "evaluator/notify/shape.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::webhook {
namespace {

constexpr size_t kMaxText = 16'000;

// Within the limit of nearly any service, an SMS gateway's included.
constexpr size_t kMaxShapedText = 1500;
constexpr int64_t kShortestTextLimit = 500;
constexpr int64_t kLongestTextLimit = 1 << 20;

// Shorter values are words such as "high": blanking them would garble answers.
constexpr size_t kShortestSecret = 6;

using Headers = std::map<std::string, std::string>;

// The default is first.
std::vector<std::string> Methods() { return {"POST", "PUT", "PATCH", "GET"}; }

Headers ReadHeaders(const Fields& keys) {
  Headers headers;
  const auto add = [&](const std::string& name, const Node& value) {
    const std::string header =
        Matching(value, name, R"([-!#$%&'*+.^_`|~\w]+)", "not a header name");
    headers[header] = value.NonEmptyText();
  };
  if (keys.Find("headers_file")) {
    const Node file = *keys.FindSecret("headers");
    const std::string text = file.Text();
    for (const std::string_view line : Split(text, '\n')) {
      const size_t colon = line.find(':');
      if (Trim(line).empty()) continue;
      if (colon == std::string_view::npos) file.Fail("expected 'Name: value' on each line");
      add(std::string(Trim(line.substr(0, colon))), file.Literal(line.substr(colon + 1)));
    }
  } else {
    for (const auto& [name, value] : keys.EntriesOf("headers")) add(name, value);
  }
  return headers;
}

Json EventBody(const Delivery& delivery, const Links& links, size_t max_text) {
  const Notification& notification = delivery.first();
  const std::string ack = links.Acknowledge(delivery);
  const std::string url = links.StatusPage(delivery);
  Json body = Json::parse(EventJson(notification.event));
  body["notification"] = NoticeName(notification);
  body["urgency"] = Name(notification.urgency);
  body["text"] = MessageText(delivery, {Dialect::kMarkdown, max_text, "", ack, url});
  body["incident"] = notification.incident;
  if (notification.handed_over) body["handedOver"] = true;
  if (!notification.cause.empty()) body["cause"] = notification.cause;
  const Settings& settings = *notification.settings;
  if (!settings.name.empty()) body["name"] = settings.name;
  if (!settings.description.empty()) body["description"] = settings.description;
  if (!settings.tags.empty()) body["tags"] = SplitWords(settings.tags);
  if (!notification.labels.empty()) body["labels"] = notification.labels;
  if (!url.empty()) body["url"] = url;
  if (!ack.empty()) body["ackUrl"] = ack;
  if (notification.notice == Notice::kTest) body["type"] = "TEST";
  return body;
}

std::vector<std::string> PlaceholderNames() {
  return {"text",   "markdown", "title",    "agent",        "message",
          "reason", "urgency",  "incident", "notification", "message_id",
          "url",    "ack_url",  "name",     "description",  "tags"};
}

// Those about one agent stay empty in a digest.
Placeholders ValuesOf(const Delivery& delivery, const Links& links, size_t max_text) {
  Placeholders values;
  for (const std::string& name : PlaceholderNames()) values[name] = "";
  const std::string ack = values["ack_url"] = links.Acknowledge(delivery);
  const std::string url = values["url"] = links.StatusPage(delivery);
  values["text"] = MessageText(delivery, {Dialect::kChat, max_text, "", ack, url});
  values["markdown"] = MessageText(delivery, {Dialect::kMarkdown, max_text, "", ack, url});
  values["title"] = Markup(Dialect::kChat).Text(MessageTitle(delivery));
  values["urgency"] = Name(delivery.urgency);
  values["notification"] = "digest";
  values["message_id"] = MessageId(delivery);
  if (const std::optional<Notification> sole = delivery.Sole()) {
    const bool people = delivery.receiver->audience() == Audience::kPeople;
    const Markup reported(people ? Dialect::kChat : Dialect::kPlain);
    values["agent"] = reported.Text(sole->event.agent);
    values["name"] = reported.Text(sole->settings->name);
    values["description"] = reported.Text(sole->settings->description);
    values["tags"] = reported.Text(sole->settings->tags);
    values["message"] = reported.Text(sole->evidence.message);
    values["reason"] = Name(sole->evidence.reason);
    values["incident"] = std::to_string(sole->incident);
    values["notification"] = NoticeName(*sole);
  }
  return values;
}

class Webhook : public HttpTransport {
 public:
  explicit Webhook(const Fields& keys)
      : url_(keys.RequireSecret("url").Url()),
        secret_(OptionalSecret(keys, "secret")),
        headers_(ReadHeaders(keys)) {
    // Nothing that an agent reports may choose where a request goes.
    ReadShapedText(keys.RequireSecret("url"), {"message_id"});
    if (const auto node = keys.Find("method")) method_ = Methods()[node->IndexIn(Methods())];
    if (const auto node = keys.Find("body")) body_ = ReadShape(*node, PlaceholderNames());
    for (const auto& [name, value] : keys.EntriesOf("form")) {
      form_.emplace_back(name, ReadShapedText(value, PlaceholderNames()));
    }
    const bool shaped = body_ || !form_.empty();
    if (body_ && !form_.empty()) keys.Fail("give 'body' or 'form', not both");
    if (method_ == "GET" && form_.empty())
      keys.Fail("a GET has no body: give a 'form' for its query");
    if (ReadByPeople(keys) && !shaped) keys.Fail("'audience: people' needs a 'body' or a 'form'");
    max_text_ = shaped ? kMaxShapedText : kMaxText;
    if (const auto node = keys.Find("max_text")) {
      max_text_ = static_cast<size_t>(node->Integer(kShortestTextLimit, kLongestTextLimit));
    }
  }

  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    const std::string id = MessageId(delivery);
    HttpRequest request = Content(FillText(url_, {{"message_id", id}}), delivery, links);
    request.method = method_;
    for (const auto& [name, value] : headers_) {
      if (Lower(name) == "content-type") {
        std::erase_if(request.headers,
                      [](const auto& ours) { return ours.starts_with("Content-Type:"); });
      }
      request.headers.push_back(fmt::format("{}: {}", name, value));
    }
    request.headers.push_back("Idempotency-Key: " + id);
    if (!secret_.empty()) {
      request.headers.push_back("X-Heartwatch-Signature: sha256=" +
                                HmacSha256Hex(secret_, request.body));
    }
    if (method_ == "GET") {
      request.url += (request.url.find('?') == std::string::npos ? "?" : "&") + request.body;
    }
    return {request};
  }

 private:
  [[nodiscard]] HttpRequest Content(const std::string& url, const Delivery& delivery,
                                    const Links& links) const {
    if (!body_ && form_.empty()) return PostJson(url, Dump(EventBody(delivery, links, max_text_)));
    const Placeholders values = ValuesOf(delivery, links, max_text_);
    if (body_) return PostJson(url, Dump(FillShape(*body_, values)));
    std::vector<std::string> pairs;
    pairs.reserve(form_.size());
    for (const auto& [name, text] : form_) {
      pairs.push_back(PercentEncode(name) + "=" + PercentEncode(FillText(text, values)));
    }
    return {.url = url,
            .headers = {"Content-Type: application/x-www-form-urlencoded"},
            .body = Join(pairs, "&")};
  }

  std::string url_;
  std::string secret_;
  Headers headers_;
  std::string method_ = Methods().front();
  std::optional<Json> body_;
  std::vector<std::pair<std::string, std::string>> form_;
  size_t max_text_ = 0;
};

void AddSecret(const std::string& value, Receiver& receiver) {
  if (value.size() < kShortestSecret) return;
  receiver.secrets.push_back(value);
  const std::string_view last_word = Split(value, ' ').back();  // "Bearer ..."
  if (last_word.size() >= kShortestSecret) receiver.secrets.emplace_back(last_word);
}

// What a shape takes from the environment may be a credential.
void AddSecretsOfShape(const Node& node, Receiver& receiver) {
  if (node.IsMapping()) {
    for (const auto& [key, value] : node.Entries()) AddSecretsOfShape(value, receiver);
  } else if (node.IsList()) {
    for (const Node& item : node.Items()) AddSecretsOfShape(item, receiver);
  } else if (!node.IsNull() && node.Text() != node.Unexpanded()) {
    AddSecret(node.Text(), receiver);
  }
}

void Read(const Fields& keys, Receiver& receiver) {
  ReadInto<Webhook>(keys, receiver);
  if (ReadByPeople(keys)) {
    receiver.can = {.audience = Audience::kPeople};
  } else if (keys.Find("burst") || keys.Find("digest_every")) {
    keys.Fail("only 'audience: people' gets digests");
  }
  for (const auto& [name, value] : ReadHeaders(keys)) {
    receiver.definition["header " + name] = value;
    AddSecret(value, receiver);
  }
  for (const char* key : {"body", "form"}) {
    if (const auto node = keys.Find(key)) AddSecretsOfShape(*node, receiver);
  }
}

}  // namespace

ReceiverType Type() {
  return {
      .name = "webhook",
      .keys = {ConfigKey{"headers", takes::Text().ByName(),
                         "Headers to send, whose values are treated as secrets. `headers_file` has "
                         "one `Name: value` on each line."}
                   .OrFile(),
               ConfigKey{"method", takes::OneOf(Methods()),
                         "The HTTP method. `GET` sends `form` as the query."}
                   .Default(Methods().front()),
               ConfigKey{"body", takes::Anything(),
                         "A body of your own shape, with placeholders, which is sent as JSON."}
                   .Otherwise("the event"),
               {"form", takes::Text().ByName(),
                "Fields with placeholders, which are sent form-encoded in place of `body`."},
               ConfigKey{"max_text", takes::Integer(kShortestTextLimit, kLongestTextLimit),
                         "The most bytes that the placeholders `{text}` and `{markdown}` may hold."}
                   .Default(int64_t{kMaxShapedText}),
               ConfigKey{"audience", takes::OneOf({"people", "machine"}),
                         "A machine gets every notification, and people get digests in a storm. "
                         "`people` needs `body` or `form`."}
                   .Default("machine"),
               BurstKey(),
               DigestKey()},
      .secret_keys =
          {ConfigKey{"url", takes::Url(), "The address to send to."}.Required(),
           {"secret", takes::Text(),
            "The key with which each body is signed, in the header `X-Heartwatch-Signature`."}},
      .can = {.audience = Audience::kMachine, .hears_every_agent = true},
      .read = Read};
}

}  // namespace heartwatch::webhook
