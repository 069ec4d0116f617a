#include "evaluator/base/json.h"
#include "evaluator/base/json_text.h"
#include "evaluator/notify/message.h"
#include "evaluator/receivers/type.h"

namespace heartwatch::telegram {
namespace {

constexpr std::string_view kApi = "https://api.telegram.org";
constexpr size_t kMaxText = 4096;
constexpr Duration kPacePerChat = 1s + 1ms;  // The clock is rounded down.
constexpr int64_t kGeneralTopic = 1;         // Telegram refuses a message that names it.

class Telegram : public HttpTransport {
 public:
  explicit Telegram(const Fields& keys) {
    const Node token = keys.RequireSecret("token");
    url_ = ApiUrl(keys, kApi) + "/bot" +
           Matching(token, token.NonEmptyText(), R"([-:\w]+)",
                    "expected a bot's token, such as 123456:ABC-DEF") +
           "/sendMessage";
    const Node chat = keys.Require("chat");
    chat_ = Matching(chat, chat.NonEmptyText(), R"(-?\d{1,18}|@\w+)",
                     "expected a chat's number, or \"@name\"");
    if (const auto node = keys.Find("thread")) thread_ = node->Integer(kGeneralTopic);
  }

  // No markup and no buttons: one that Telegram disliked would lose the whole message.
  [[nodiscard]] std::vector<HttpRequest> Requests(const Delivery& delivery, const Links& links,
                                                  Time /*now*/) const override {
    const MessageStyle style{Dialect::kChat, kMaxText, "", links.Acknowledge(delivery),
                             links.StatusPage(delivery)};
    Json body{{"chat_id", chat_.starts_with('@') ? Json(chat_) : Json(*ParseInteger(chat_))},
              {"text", MessageText(delivery, style)},
              {"disable_notification", NewsOf(delivery) != News::kPage},
              {"link_preview_options", {{"is_disabled", true}}}};
    if (thread_ != kGeneralTopic) body["message_thread_id"] = thread_;
    return {PostJson(url_, Dump(body))};
  }

  [[nodiscard]] Outcome OutcomeOf(const HttpAnswer& answer, Time now) const override {
    Outcome outcome = UsualOutcome(answer, now);
    outcome.wait = std::max(outcome.wait, WaitOf(TextIn(answer.body, "/parameters/retry_after")));
    if (answer.ok() && TextIn(answer.body, "/ok") != "true") {
      outcome.result = Result::kRetry;
      outcome.answer += ", but not Telegram's ok: " + answer.body;
    }
    const auto moved_to = ParseInteger(TextIn(answer.body, "/parameters/migrate_to_chat_id"));
    if (moved_to && std::to_string(*moved_to) != chat_) {
      chat_ = std::to_string(*moved_to);
      outcome.result = Result::kRetry;
      outcome.answer = "the group has a new id: set 'chat' to " + chat_;
    }
    return outcome;
  }

 private:
  std::string url_;

  // A group gets a new id when it becomes a supergroup. Only the courier's thread comes here.
  mutable std::string chat_;
  int64_t thread_ = kGeneralTopic;
};

}  // namespace

ReceiverType Type() {
  return {
      .name = "telegram",
      .keys = {ConfigKey{"chat", takes::Text(), "The chat's number, or `\"@name\"`."}.Required(),
               {"thread", takes::Integer(kGeneralTopic),
                "The number of a forum's topic, where 1 is General."},
               ApiUrlKey(kApi)},
      .secret_keys = {ConfigKey{"token", takes::Text(), "The bot's token."}.Required()},
      .can = {.pace = kPacePerChat},
      .read = ReadInto<Telegram>};
}

}  // namespace heartwatch::telegram
