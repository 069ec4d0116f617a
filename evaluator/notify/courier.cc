#include "evaluator/notify/courier.h"

#include "evaluator/notify/directory.h"
#include "evaluator/notify/protocol.h"

namespace heartwatch {
namespace {

constexpr size_t kMaxAnswerBytes = 300;
constexpr Duration kFileCheckEvery = 10ms;

// Services echo requests back, so secrets go before anything is cut or kept.
std::string Presentable(const std::string& answer, const Receiver& receiver,
                        const std::string& signature) {
  const std::string text = Redact(Redact(answer, receiver.secrets), {&signature, 1});
  return Shorten(OneLine(text), kMaxAnswerBytes);
}

}  // namespace

void Courier::Send(const Delivery& delivery, const Links& links,
                   std::function<void(Outcome)> done) {
  const std::shared_ptr<const Receiver> receiver = delivery.receiver;
  if (receiver->type == ReceiverType::kDirectory) {
    files_.push_back({std::async(std::launch::async, WriteTicketFile, delivery), std::move(done)});
    return;
  }
  struct Pending {
    size_t requests;
    std::optional<Outcome> best;
    std::function<void(Outcome)> done;
  };
  const Protocol* protocol = &ProtocolOf(receiver->type);
  const std::string ack = links.Acknowledge(delivery);
  const std::string signature = ack.substr(ack.rfind('/') + 1);
  std::vector<HttpRequest> requests = protocol->requests(delivery, links, WallNow());
  auto pending = std::make_shared<Pending>(Pending{requests.size(), {}, std::move(done)});
  for (HttpRequest& request : requests) {
    http_.Start(std::move(request), [=](const HttpAnswer& answer) {
      Outcome outcome = protocol->outcome(answer, WallNow());
      outcome.answer = Presentable(outcome.answer, *receiver, signature);
      if (!pending->best || outcome.result < pending->best->result) pending->best = outcome;
      if (--pending->requests == 0) pending->done(*pending->best);
    });
  }
}

void Courier::Poll(Duration longest) {
  http_.Poll(files_.empty() ? longest : std::min(longest, kFileCheckEvery));
  files_.remove_if([](FileWrite& file) {
    if (file.outcome.wait_for(0s) != std::future_status::ready) return false;
    file.done(file.outcome.get());
    return true;
  });
}

}  // namespace heartwatch
