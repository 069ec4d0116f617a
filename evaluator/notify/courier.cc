#include "evaluator/notify/courier.h"

#include "evaluator/base/secrets.h"
#include "evaluator/notify/transport.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxAnswerBytes = 300;
constexpr Duration kThreadCheckEvery = 10ms;

// Services echo requests back, so secrets are redacted before anything is cut or kept.
std::string Presentable(const std::string& answer, bool cut_short, const Receiver& receiver,
                        const std::string& signature) {
  std::vector<std::string> secrets = receiver.secrets;
  secrets.push_back(signature);
  std::string text = Scrub(answer, secrets);
  if (cut_short) text = RedactCutEnd(std::move(text), secrets);
  return Shorten(OneLine(text), kMaxAnswerBytes);
}

std::future<Outcome> OnItsOwnThread(const std::function<Outcome()>& carry) {
  try {
    return std::async(std::launch::async, carry);
  } catch (const std::system_error& error) {
    std::promise<Outcome> failed;
    failed.set_value(
        {Result::kRetry, std::string("cannot start a thread: ") + error.what(), 0s, ""});
    return failed.get_future();
  }
}

Outcome Combine(const std::vector<Outcome>& outcomes) {
  auto [best, worst] = std::ranges::minmax(outcomes, {}, &Outcome::result);
  best.partial = best.result == Result::kDelivered && worst.result != Result::kDelivered;
  if (best.partial) best.answer += "; but another of its URLs failed: " + worst.answer;
  return best;
}

}  // namespace

void Courier::Send(const Delivery& delivery, const Links& links, Time wall,
                   std::function<void(Outcome)> done) {
  const std::string ack = links.Acknowledge(delivery);
  const auto present = [receiver = delivery.receiver, signature = ack.substr(ack.rfind('/') + 1)](
                           Outcome outcome, bool cut_short) {
    outcome.answer = Presentable(outcome.answer, cut_short, *receiver, signature);
    return outcome;
  };
  const auto& transport = delivery.receiver->transport;
  if (const auto* blocking = std::get_if<std::shared_ptr<const BlockingTransport>>(&transport)) {
    const auto carry = [=, way = *blocking] {
      return present(way->Carry(delivery, links, wall), false);
    };
    threads_.push_back({OnItsOwnThread(carry), std::move(done)});
    return;
  }
  const auto service = std::get<std::shared_ptr<const HttpTransport>>(transport);
  std::vector<HttpRequest> requests = service->Requests(delivery, links, wall);
  const auto outcomes = std::make_shared<std::vector<Outcome>>();
  for (HttpRequest& request : requests) {
    request.authorities = delivery.receiver->authorities;
    http_.Start(std::move(request), [=, expected = requests.size()](const HttpAnswer& answer) {
      outcomes->push_back(present(service->OutcomeOf(answer, wall), !answer.error.empty()));
      if (outcomes->size() == expected) done(Combine(*outcomes));
    });
  }
}

void Courier::Poll(Duration longest) {
  http_.Poll(threads_.empty() ? longest : std::min(longest, kThreadCheckEvery));
  threads_.remove_if([](OnAThread& thread) {
    if (thread.outcome.wait_for(0s) != std::future_status::ready) return false;
    thread.done(thread.outcome.get());
    return true;
  });
}

}  // namespace heartwatch
