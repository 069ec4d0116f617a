#include "exporter/cluster/election.h"

#include <gtest/gtest.h>

#include "tests/unit/support/values.h"

namespace heartwatch {
namespace {

// The instance `m`, beside `p`. Each step of 50 ms shows it the world as the fields describe it.
class Elections : public testing::Test {
 protected:
  Elections() { election_.Begin(now_); }

  void Step() {
    now_ += 50ms;
    election_.Tick(now_);
    if (peer_runs_) ++peer_.sequence;
    if (peer_renews_) ++lease_.renewals;
    if (database_up_) {
      election_.Saw(lease_, {peer_}, election_.term(), now_, now_);
    } else {
      election_.LostDatabase();
    }
    if (contact_ == Contact::kAnswered) election_.Hear(peer_, now_);
    election_.peers().Tried("p", contact_, election_.term(), now_);
  }

  void Pass(Duration length) {
    for (const Time until = now_ + length; now_ < until;) Step();
  }

  // How long from now until `done`, or a minute.
  Duration Until(const std::function<bool()>& done) {
    const Time began = now_;
    while (!done() && now_ < began + 1min) Step();
    return now_ - began;
  }

  Duration UntilItClaims() {
    return Until([&] { return election_.ShouldClaim(now_); });
  }
  Duration UntilItStandsIn() {
    return Until([&] { return election_.WantedRole(now_) == Election::kStandingIn; });
  }
  Duration UntilAuthorityIs(Authority authority) {
    return Until([&] { return election_.AuthorityOf(6, now_) == authority; });
  }

  void PeerEnds(Contact contact) {
    Pass(1s);
    peer_runs_ = peer_renews_ = false;
    contact_ = contact;
  }

  void PeerFollows() {
    peer_.post = Post::kFollower;
    peer_.term = 0;
    peer_renews_ = false;
  }

  void Lead() {
    PeerFollows();
    lease_ = {6, "m", 0};
    election_.Claimed(6, now_);
    election_.TookRole(6, false);
    Pass(1s);
  }

  Time now_ = kMidnight;
  Election election_{"m"};
  Member peer_{"p", "http://p", 1, Post::kLeader, 5};
  LeaseRow lease_{5, "p", 0};
  bool database_up_ = true;
  bool peer_runs_ = true;
  bool peer_renews_ = true;
  Contact contact_ = Contact::kAnswered;
};

TEST_F(Elections, ALeaseThatIsRenewedIsNeverClaimedEvenIfItsHolderSeemsGone) {
  contact_ = Contact::kGone;
  EXPECT_EQ(UntilItClaims(), 1min);
  EXPECT_EQ(UntilItStandsIn(), 1min);
  EXPECT_EQ(election_.Target(now_), nullptr);
}

TEST_F(Elections, AKilledLeaderIsReplacedSoon) {
  PeerEnds(Contact::kGone);
  EXPECT_EQ(UntilItClaims(), 1250ms);
}

TEST_F(Elections, ASilentLeaderIsReplacedLater) {
  PeerEnds(Contact::kSilent);
  EXPECT_EQ(UntilItClaims(), 5s);
}

TEST_F(Elections, ALeaseThatIsGivenUpIsClaimedAtOnce) {
  PeerEnds(Contact::kSilent);
  lease_.holder = "";
  EXPECT_EQ(UntilItClaims(), 50ms);
}

TEST_F(Elections, ALeaderGetsItsWholeTimeOnceTheDatabaseIsBack) {
  peer_renews_ = database_up_ = false;
  peer_.post = Post::kUnconfirmed;
  EXPECT_EQ(UntilItClaims(), 1min);
  EXPECT_EQ(UntilItStandsIn(), 1min);
  ASSERT_NE(election_.Target(now_), nullptr);
  database_up_ = true;
  EXPECT_EQ(UntilItClaims(), 8050ms);
}

TEST_F(Elections, AnEarlierTermInTheDatabaseIsLeftToTheLeader) {
  peer_renews_ = false;
  lease_ = {4, "", 0};
  EXPECT_EQ(UntilItClaims(), 1min) << "it renews on another primary";
  database_up_ = false;
  Step();
  database_up_ = true;
  peer_.post = Post::kUnconfirmed;
  EXPECT_EQ(UntilItClaims(), 8050ms);
}

TEST_F(Elections, WithoutTheDatabaseALeaderOnlyPages) {
  Lead();
  database_up_ = false;
  EXPECT_EQ(UntilAuthorityIs(Authority::kFinishCommands), 1s);
  EXPECT_EQ(UntilAuthorityIs(Authority::kPage), 3s);
  EXPECT_EQ(UntilAuthorityIs(Authority::kNone), 1min);
  EXPECT_EQ(election_.PostAt(now_), Post::kUnconfirmed);
  database_up_ = true;
  EXPECT_EQ(UntilAuthorityIs(Authority::kFull), 50ms);
}

TEST_F(Elections, WordOfALaterTermDeposesALeader) {
  Lead();
  database_up_ = false;
  peer_.term = 7;
  EXPECT_EQ(UntilAuthorityIs(Authority::kNone), 50ms);
  EXPECT_EQ(election_.WantedRole(now_), Election::kVacant);
}

TEST_F(Elections, ALeaderThatWakesDoesNothingUntilItHasListened) {
  Lead();
  now_ += 6s;
  EXPECT_EQ(election_.AuthorityOf(6, now_), Authority::kNone);
  election_.Saw(lease_, {}, 6, now_ - 6s, now_);
  EXPECT_EQ(election_.AuthorityOf(6, now_), Authority::kNone) << "an answer from before the pause";
  database_up_ = false;
  EXPECT_EQ(UntilAuthorityIs(Authority::kPage), 2550ms);
}

TEST_F(Elections, ANewLeaderFirstTellsTheLast) {
  Pass(1s);
  election_.Claimed(6, now_);
  EXPECT_FALSE(election_.HasAnnounced());
  election_.peers().Tried("p", Contact::kSilent, 6, now_);
  EXPECT_TRUE(election_.HasAnnounced());
}

TEST_F(Elections, WithNoLeaderAndNoDatabaseItStandsInUntilOneIsHeard) {
  PeerEnds(Contact::kGone);
  election_.Copied(now_);
  database_up_ = false;
  EXPECT_EQ(UntilItStandsIn(), 10050ms);
  EXPECT_TRUE(election_.Remembers());
  election_.TookRole(Election::kStandingIn, false);
  EXPECT_EQ(election_.AuthorityOf(Election::kStandingIn, now_), Authority::kPage);
  peer_runs_ = true;
  contact_ = Contact::kAnswered;
  Pass(100ms);
  EXPECT_EQ(election_.WantedRole(now_), Election::kVacant);
}

TEST_F(Elections, OfTwoFollowersOneStandsInAndACopyDecidesWhich) {
  PeerFollows();
  database_up_ = false;
  EXPECT_EQ(UntilItStandsIn(), 1min);
  election_.Copied(now_);
  EXPECT_EQ(UntilItStandsIn(), 0s);
}

TEST_F(Elections, HoldingATermWithoutEverLeadingOnlyPostponesAStandIn) {
  Pass(1s);
  election_.Copied(now_);
  peer_.post = Post::kFollower;
  EXPECT_EQ(UntilItStandsIn(), 30050ms);
}

TEST_F(Elections, ACopyIsUsedHoweverOldUnlessAnotherHasALaterOne) {
  election_.Copied(now_);
  database_up_ = false;
  Pass(10min);
  PeerFollows();
  peer_.remembers = true;
  peer_.copied_at = UnixMillis(kMidnight + 1s);
  EXPECT_EQ(UntilItStandsIn(), 1min);
  peer_.copied_at = UnixMillis(kMidnight - 1s);
  EXPECT_EQ(UntilItStandsIn(), 50ms);
  EXPECT_TRUE(election_.Remembers());
}

TEST_F(Elections, OnlyALeaderThatIsGoneFromItsAddressHasExited) {
  const auto claims_after_an_exit = [&] {
    UntilItClaims();
    Election claiming = election_;
    claiming.Claimed(6, now_);
    return claiming.FollowsAnExit();
  };
  peer_renews_ = false;
  EXPECT_FALSE(claims_after_an_exit()) << "it has lost the database";
  PeerEnds(Contact::kSilent);
  Pass(10s);
  EXPECT_FALSE(claims_after_an_exit()) << "it hangs, or is cut off";
  PeerEnds(Contact::kGone);
  Step();
  EXPECT_TRUE(claims_after_an_exit());
}

TEST_F(Elections, AFollowerIsDeafByItsOwnWordOrForAMinuteOfSilence) {
  const auto until_deaf_is = [&](bool deaf) {
    return Until([&] { return (election_.DeafFollower(now_) != nullptr) == deaf; });
  };
  Lead();
  EXPECT_EQ(until_deaf_is(true), 1min);
  peer_.deaf = true;
  EXPECT_EQ(until_deaf_is(true), 50ms);
  peer_.deaf = false;
  PeerEnds(Contact::kSilent);
  EXPECT_EQ(until_deaf_is(true), 3s);
  EXPECT_EQ(until_deaf_is(false), 57s);
}

TEST_F(Elections, AFollowerKnowsThatItCannotReachTheLeader) {
  const auto cut_off = [&] { return election_.IsCutOffFromLeader(now_); };
  EXPECT_EQ(Until(cut_off), 1min);
  contact_ = Contact::kSilent;
  EXPECT_EQ(Until(cut_off), 5s);
}

TEST(Member, IsBelievedOnlyWithTheKeysSignature) {
  const Member member{"id", "http://a", 2, Post::kStandIn, 3, true, true, UINT64_MAX, 4, true, 5};
  const std::string text = ToSignedText(member, "key");
  EXPECT_EQ(ToText(ParseSignedMember(text, "key").value()), ToText(member));
  EXPECT_FALSE(ParseSignedMember(text, "other"));
  EXPECT_FALSE(ParseSignedMember(Replace(text, "http://a", "http://b"), "key"));
  EXPECT_FALSE(ParseSignedMember(ToSignedText(member, ""), ""));
  EXPECT_FALSE(ParseMember(R"({"id": 7})"));
}

TEST(Member, AWildcardIsAnnouncedAsAnAddressThatOthersCanUse) {
  EXPECT_EQ(UrlOfListener("192.0.2.1:80", "192.0.2.2", "host"), "http://192.0.2.1:80");
  EXPECT_EQ(UrlOfListener("0.0.0.0:80", "192.0.2.2", "host"), "http://192.0.2.2:80");
  EXPECT_EQ(UrlOfListener("0.0.0.0:80", "127.0.0.1", "host"), "http://host:80");
  EXPECT_EQ(UrlOfListener("0.0.0.0:80", "", "host"), "http://host:80");
}

}  // namespace
}  // namespace heartwatch
