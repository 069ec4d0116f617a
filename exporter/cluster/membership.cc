#include "exporter/cluster/membership.h"

#include <thread>

#include "evaluator/base/crypto.h"
#include "evaluator/base/files.h"
#include "evaluator/base/status.h"
#include "exporter/runtime/log.h"

namespace heartwatch {
namespace {

constexpr Duration kVisitEvery = 200ms;
constexpr Duration kCallEvery = 250ms;
constexpr Duration kCallTimeout = 1s;
constexpr size_t kLongestStatus = 4096;

}  // namespace

Membership::Membership(const std::string& database_url, std::function<Self()> self)
    : id_(RandomHex(8)), self_(std::move(self)), lease_(database_url, id_), election_(id_) {}

void Membership::Start(std::string listen, std::string advertise_url) {
  listen_ = std::move(listen);
  advertise_url_ = std::move(advertise_url);
  With([](Election& election, Time now) { election.Begin(now); });
  std::thread(&Membership::RunVisits, this).detach();
  std::thread(&Membership::RunCalls, this).detach();
}

Member Membership::Describe(const Self& self) {
  const MutexLock lock(mutex_);
  return {id_,
          url_,
          ++sequence_,
          self.turning ? election_.PostAt(Now()) : Post::kFollower,
          self.turning ? election_.term() : 0,
          election_.Remembers(),
          self.has_tokens,
          self.config,
          self.self_beats,
          self.overloaded || election_.IsCutOffFromLeader(Now()),
          UnixMillis(election_.copied_at().value_or(Time()))};
}

void Membership::RunVisits() {
  while (!leaving_) {
    // If this fails, the lease runs out.
    if (resigned_.exchange(false)) lease_.Leave().IgnoreError();
    Visit();
    Claim();
    visit_bell_.Sleep(kVisitEvery);
  }
  lease_.Leave().IgnoreError();
  left_.set_value();
}

void Membership::Visit() {
  const Time began = Now();
  const absl::StatusOr<std::string> local = lease_.LocalAddress();
  if (const MutexLock lock(mutex_); local.ok()) {
    url_ = advertise_url_.empty() ? UrlOfListener(listen_, *local, HostName()) : advertise_url_;
  }
  const Member self = Describe(self_());
  const std::optional<int64_t> term = self.term != 0 ? std::optional(self.term) : std::nullopt;
  const absl::StatusOr<Lease::VisitResult> visit =
      local.ok() ? lease_.Visit(ToText(self), term) : local.status();

  const MutexLock lock(mutex_);
  NoteDatabase(visit.status());
  if (!visit.ok()) return election_.LostDatabase();
  std::vector<Member> members;
  for (const std::string& status : visit->statuses) {
    if (std::optional<Member> member = ParseMember(status)) members.push_back(*std::move(member));
  }
  link_key_ = visit->link_key;
  election_.Saw(visit->lease, members, term, began, Now());
}

void Membership::NoteDatabase(const absl::Status& status) {
  if (status.ok() && !database_trouble_.empty()) LogInfo("the database can be used again");
  if (!status.ok() && database_trouble_.empty())
    LogError("the database cannot be used: {}", Cause(status));
  database_trouble_ = Cause(status);
}

// If the answer to a claim is lost, the next visit finds this instance named as the holder with no
// term of its own, and it claims again.
void Membership::Claim() {
  int64_t above = 0;
  const std::optional<LeaseRow> seen = With([&](const Election& election, Time now) {
    above = election.highest_term();
    return election.ShouldClaim(now) ? election.lease() : std::nullopt;
  });
  if (!seen) return;
  const Time began = Now();
  const std::optional<int64_t> term = lease_.Claim(*seen, above).value_or(std::nullopt);
  if (!term) return;
  With([&](Election& election, Time) { election.Claimed(*term, began); });
  Announce();
}

void Membership::Announce() {
  announcing_ = true;
  calls_.Wake();
}

// Each peer is called separately, so that a silent one holds up no other.
void Membership::RunCalls() {
  while (true) {
    const bool announcing = announcing_.exchange(false);
    std::vector<Member> due;
    With([&](Election& election, Time now) {
      election.Tick(now);
      const std::map<std::string, Peer>& peers = election.peers().all();
      std::erase_if(next_call_, [&](const auto& entry) { return !peers.contains(entry.first); });
      for (const auto& [id, peer] : peers) {
        Time& next = next_call_[id];
        if (announcing || now >= next) due.push_back(peer);
      }
    });
    for (const Member& peer : due) Call(peer, Describe(self_()));
    calls_.Poll(50ms);
  }
}

void Membership::Call(const Member& peer, const Member& self) {
  const std::string key = link_key();
  HttpRequest request;
  request.url = peer.url + "/-/peer";
  request.body = ToSignedText(self, key);
  request.timeout = kCallTimeout;
  request.direct = true;
  next_call_[peer.id] = kNever;
  calls_.Start(
      std::move(request), [this, key, id = peer.id, term = self.term](const HttpAnswer& answer) {
        const std::optional<Member> answered = ParseSignedMember(answer.body, key);
        Contact contact = answer.refused || answer.status != 0 ? Contact::kGone : Contact::kSilent;
        if (answered && answered->id == id) contact = Contact::kAnswered;
        With([&](Election& election, Time now) {
          if (answered) election.Hear(*answered, now);
          election.peers().Tried(id, contact, term, now);
          next_call_[id] = now + kCallEvery;
        });
      });
}

// A leader that hears of a later term has lost its authority before this answers.
Response Membership::AnswerPeer(Request& request) {
  const std::string key = link_key();
  const std::optional<Member> caller =
      ParseSignedMember(request.ReadBody(kLongestStatus).value_or(""), key);
  if (!caller) return ErrorResponse(NoSuchRoute());
  With([&](Election& election, Time now) { election.Hear(*caller, now); });
  return {200, kTextType, ToSignedText(Describe(self_()), key)};
}

void Membership::Resign(Duration pause) {
  With([&](Election& election, Time now) {
    election.Resign();
    election.Abstain(now + pause);
  });
  resigned_ = true;
  visit_bell_.Ring();
}

void Membership::Leave() {
  With([](Election& election, Time) { election.Resign(); });
  leaving_ = true;
  visit_bell_.Ring();
  left_.get_future().wait_for(2s);
}

std::string Membership::link_key() const {
  const MutexLock lock(mutex_);
  return link_key_;
}

std::string Membership::database_trouble() const {
  const MutexLock lock(mutex_);
  return database_trouble_;
}

}  // namespace heartwatch
