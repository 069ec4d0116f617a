#include "tests/unit/support/story.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/base/text.h"
#include "evaluator/config/declarations.h"
#include "exporter/ingest/terms.h"

namespace heartwatch {
namespace {

// The words of one step of a script, of which the first is its verb.
struct Words {
  std::vector<std::string_view> all;

  Duration duration(size_t word) const { return Must(ParseDuration(all.at(word))); }
  Time time(size_t word) const { return kMidnight + duration(word); }
  std::string name(size_t word) const { return std::string(word < all.size() ? all[word] : "a"); }
};

// Gives whether the step was one that a person takes.
bool ActAsPerson(Rig& rig, const Words& words) {
  const std::string_view verb = words.all[0];
  if (verb == "ack") {
    Must(rig.core().Acknowledge(words.name(1), "", "", rig.now()));
  } else if (verb == "unack") {
    Must(rig.core().Unacknowledge(words.name(1), "", "", rig.now()));
  } else if (verb == "cover") {
    Must(rig.core().AddCover({0, words.name(1), words.name(2), words.time(3), words.time(4)},
                             rig.now()));
  } else if (verb == "uncover") {
    Must(rig.core().RemoveCover(words.name(1), rig.core().rotas().last_id(), rig.now()));
  } else if (verb == "silence") {
    rig.AddSilence(words.name(2), words.duration(1));
  } else if (verb == "plan") {
    const SilenceTerms terms{words.time(1), words.time(2), {}, words.all.back() != "no-runs"};
    Must(terms.Add({.match = "a", .comment = "", .tenant = "", .created_at = {}, .until = {}},
                   rig.core(), rig.now()));
  } else if (verb == "lift") {
    Must(rig.core().RemoveSilence(rig.core().silences().last_id(), rig.now()));
  } else if (verb == "declare") {
    Must(Declare(rig, words.name(1), words.all.at(2), words.all.size() > 3 ? words.name(3) : ""));
  } else if (verb == "archive") {
    Must(rig.core().Archive("a", rig.now()));
  } else if (verb == "pause-agent") {
    Must(rig.core().Pause(words.name(1), words.all.back() == "manual", "", rig.now()));
  } else if (verb == "resume") {
    Must(rig.core().Resume(words.name(1), "", rig.now()));
  } else {
    return false;
  }
  return true;
}

void ActAsHost(Rig& rig, const Words& words) {
  const std::string_view verb = words.all[0];
  if (verb == "feed") {
    std::vector<Occurrence> events;
    for (size_t word = 2; word < words.all.size(); word += 3) {
      events.push_back(
          {Span::Between(words.time(word), words.time(word + 1)), false, words.name(word + 2)});
    }
    rig.Feed(words.name(1), std::move(events));
  } else if (verb == "reload") {
    rig.Reload(words.all.size() == 1 ? rig.yaml()
                                     : Replace(rig.yaml(), words.all[1], words.all.at(2)));
  } else if (verb == "kill" || verb == "restart") {
    rig.Save();
    rig.Kill();
    if (verb == "restart") rig.Boot();
  } else if (verb == "boot") {
    rig.Boot();
  } else if (verb == "pause") {
    rig.Pause(words.duration(1));
  } else if (verb == "forward" || verb == "back") {
    rig.StepClock(verb == "back" ? -words.duration(1) : words.duration(1));
  } else if (verb == "answer") {
    rig.Answer(words.name(1), ParseName<Result>(words.all.at(2)).value(),
               words.all.size() > 3 ? words.duration(3) : 0s);
  } else {
    ASSERT_EQ(verb, "wait");
  }
}

void Act(Rig& rig, std::string_view action) {
  const Words words{Split(action, ' ')};
  const std::string_view verb = words.all[0];
  if (verb.starts_with('@')) {
    for (const std::string_view id : Split(verb.substr(1), ','))
      rig.Beat(std::string(id), action.substr(verb.size()));
  } else if (verb.empty() || Mentions(verb, "=")) {
    rig.Beat("a", action);
  } else if (!ActAsPerson(rig, words)) {
    ActAsHost(rig, words);
  }
}

}  // namespace

absl::Status Declare(Rig& rig, const std::string& id, std::string_view json, std::string tenant) {
  absl::StatusOr<Declaration> declaration = ReadDeclaration(json, Source::kApi, id);
  if (!declaration.ok()) return declaration.status();
  declaration->tenant = std::move(tenant);
  return rig.core().Declare(id, *std::move(declaration), "", rig.now());
}

void Play(Rig& rig, std::string_view script) {
  std::multimap<Duration, std::string_view> actions;
  for (const std::string_view untrimmed : Split(script, ';')) {
    const std::string_view step = Trim(untrimmed);
    const std::string_view when = step.substr(0, step.find(' '));
    const std::vector<std::string_view> repeat = Split(when, '/');
    const std::vector<std::string_view> span = Split(repeat.front(), '-');
    const Duration every = repeat.size() > 1 ? Must(ParseDuration(repeat.back())) : 1ms;
    const Duration last = Must(ParseDuration(span.back()));
    for (Duration at = Must(ParseDuration(span.front())); at <= last; at += every) {
      actions.emplace(at, Trim(step.substr(when.size())));
    }
  }
  for (const auto& [at, action] : actions) {
    rig.RunTo(at);
    Act(rig, action);
  }
  rig.RunTo(actions.rbegin()->first);
}

void ExpectEvents(std::initializer_list<Story> stories, std::string_view yaml) {
  for (const Story& story : stories) {
    Rig rig(fmt::format("defaults: {{{}}}\n{}", story.settings, yaml));
    Play(rig, story.script);
    EXPECT_EQ(rig.Events(), story.want) << story.why;
  }
}

void ExpectMessages(std::initializer_list<Story> stories, std::string_view yaml) {
  for (const Story& story : stories) {
    Rig rig(WithReceivers(story.settings, yaml));
    Play(rig, story.script);
    EXPECT_EQ(rig.Messages(), story.want) << story.why;
  }
}

std::string WithReceivers(std::string_view settings, std::string_view yaml) {
  constexpr std::string_view kCommon = R"(
escalations:
  chat: [{notify: chat}]
  ladder:
    - {after: 0s, notify: [chat]}
    - {after: 1h, notify: [oncall], urgency: loud}
    - {after: 4h, notify: [phone], urgency: emergency}
receivers:
  chat: {type: discord, url: 'http://127.0.0.1/chat'}
  oncall: {type: slack, url: 'http://127.0.0.1/oncall'}
  phone: {type: pushover, token: t, user: u, api_url: 'http://127.0.0.1/phone'}
)";
  return fmt::format("defaults: {{{}}}{}{}", settings, kCommon, yaml);
}

void BeatPods(Rig& rig, int first, int end, std::string_view fields) {
  for (int pod = first; pod < end; ++pod) rig.Beat(fmt::format("pod-{}", pod), fields);
}

}  // namespace heartwatch
