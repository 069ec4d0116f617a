#include "tests/unit/support/story.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "evaluator/base/text.h"
#include "evaluator/config/declarations.h"
#include "exporter/ingest/terms.h"

namespace heartwatch {
namespace {

void Act(Rig& rig, std::string_view action) {
  const std::vector<std::string_view> words = Split(action, ' ');
  const std::string_view verb = words[0];
  const auto duration = [&](size_t word) { return Must(ParseDuration(words.at(word))); };
  const auto word_or_a = [&](size_t word) {
    return std::string(word < words.size() ? words[word] : "a");
  };
  if (verb.starts_with('@')) {
    for (const std::string_view id : Split(verb.substr(1), ','))
      rig.Beat(std::string(id), action.substr(verb.size()));
  } else if (verb.empty() || Mentions(verb, "=")) {
    rig.Beat("a", action);
  } else if (verb == "ack") {
    Must(rig.core().Acknowledge(word_or_a(1), "", "", rig.now()));
  } else if (verb == "unack") {
    Must(rig.core().Unacknowledge(word_or_a(1), "", "", rig.now()));
  } else if (verb == "cover") {
    Must(rig.core().AddCover(
        {0, word_or_a(1), word_or_a(2), kMidnight + duration(3), kMidnight + duration(4)},
        rig.now()));
  } else if (verb == "uncover") {
    Must(rig.core().RemoveCover(word_or_a(1), rig.core().rotas().last_id(), rig.now()));
  } else if (verb == "plan") {
    const SilenceTerms terms{
        kMidnight + duration(1), kMidnight + duration(2), {}, words.back() != "no-runs"};
    Must(terms.Add({.match = "a", .comment = "", .tenant = "", .created_at = {}, .until = {}},
                   rig.core(), rig.now()));
  } else if (verb == "lift") {
    Must(rig.core().RemoveSilence(rig.core().silences().last_id(), rig.now()));
  } else if (verb == "feed") {
    std::vector<Occurrence> events;
    for (size_t word = 2; word < words.size(); word += 3) {
      events.push_back({Span::Between(kMidnight + duration(word), kMidnight + duration(word + 1)),
                        false, word_or_a(word + 2)});
    }
    rig.Feed(word_or_a(1), std::move(events));
  } else if (verb == "declare") {
    Must(Declare(rig, word_or_a(1), words.at(2), std::string(words.size() > 3 ? words[3] : "")));
  } else if (verb == "archive") {
    Must(rig.core().Archive("a", rig.now()));
  } else if (verb == "pause-agent") {
    Must(rig.core().Pause(word_or_a(1), words.back() == "manual", "", rig.now()));
  } else if (verb == "resume") {
    Must(rig.core().Resume(word_or_a(1), "", rig.now()));
  } else if (verb == "reload") {
    rig.Reload(words.size() == 1 ? rig.yaml() : Replace(rig.yaml(), words[1], words.at(2)));
  } else if (verb == "kill" || verb == "restart") {
    rig.Save();
    rig.Kill();
    if (verb == "restart") rig.Boot();
  } else if (verb == "boot") {
    rig.Boot();
  } else if (verb == "silence") {
    rig.AddSilence(word_or_a(2), duration(1));
  } else if (verb == "pause") {
    rig.Pause(duration(1));
  } else if (verb == "forward" || verb == "back") {
    rig.StepClock(verb == "back" ? -duration(1) : duration(1));
  } else if (verb == "answer") {
    rig.Answer(std::string(words.at(1)), ParseName<Result>(words.at(2)).value(),
               words.size() > 3 ? duration(3) : 0s);
  } else {
    ASSERT_EQ(verb, "wait");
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
