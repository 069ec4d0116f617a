#pragma once

#include "evaluator/inquiry/dry_run.h"

// What would happen to one agent, found by letting a copy of it go on in a dry run.

namespace heartwatch {

// As much of a core as bears on one agent: itself, its possible causes, and what may hold a page.
struct Excerpt {
  std::string id;
  std::shared_ptr<const Config> config;
  Changes state;
  Time wall;
  int64_t dependents = 0;
};

// Its cost does not grow with the fleet. Only the dependents that `reader` may see are counted.
Excerpt ExcerptOf(const Agent& agent, const Core& core, Time now, Reader reader = {});

// The state that every forecast and replay starts from: the calendars, the covers and the clock.
Changes BackdropOf(const Core& core);

// A forecast assumes that every receiver works, and that nobody steps in. Its times are wall times.
struct Forecast {
  struct Page {
    Time at;
    std::string receiver;
    std::string about;  // The agent that the page is about: this one, or its cause.
    Notice notice = Notice::kDown;
    Urgency urgency = Urgency::kNormal;
  };

  std::optional<Event> goes_down;  // None if it is down already, or never would be.
  std::optional<Event> ends;       // Set if it ends by itself, as when a worker turns idle.
  std::vector<PastHold> held;
  std::vector<Page> pages;
  Time whole_until = kNever;  // Later pages are left out.
  bool goes_on = false;       // Another page comes at `whole_until`.
};

// The forecast if the agent is never heard again, and its causes stay as they are.
Forecast IfNothingIsHeard(const Excerpt& excerpt);

// The forecast if the agent and its causes are well until `wall`, when it reports a failure.
Forecast IfItFailsAt(const Excerpt& excerpt, Time wall);

}  // namespace heartwatch
