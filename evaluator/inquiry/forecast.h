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

// It takes the same time whatever the size of the fleet. `reader` is whose dependents count.
Excerpt ExcerptOf(const Agent& agent, const Core& core, Time now, Reader reader = {});

// What all excerpts have: the calendars, the covers and the clock.
Changes BackdropOf(const Core& core);

// Its times are wall times. It takes every receiver to work, and nobody to step in.
struct Forecast {
  struct Page {
    Time at;
    std::string receiver;
    std::string about;  // The agent, or its cause.
    Notice notice = Notice::kDown;
    Urgency urgency = Urgency::kNormal;
  };

  std::optional<Event> goes_down;  // Unless it is down already, or never would be.
  std::optional<Event> ends;       // By itself, as when a worker turns idle.
  std::vector<PastHold> held;
  std::vector<Page> pages;
  Time whole_until = kNever;  // Later pages are left out.
  bool goes_on = false;       // There is one at that time.
};

// Its causes stay as they are.
Forecast IfNothingIsHeard(const Excerpt& excerpt);

// It and its causes are well until `wall`, when it reports a failure.
Forecast IfItFailsAt(const Excerpt& excerpt, Time wall);

}  // namespace heartwatch
