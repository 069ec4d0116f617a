# The JSON objects that routes take and give. ../api_source.py explains the notation.
# `extends` adds another's fields. `others` is the type of any further field, or false for none.

Error:
  about: Why a request failed.
  fields:
    error: string -- The cause, for people. Its wording may change.
    code: ErrorCode -- The cause, for programs.

Heartbeat:
  about: One report from an agent. Unknown fields are ignored.
  fields:
    agent_id: string -- The agent's id. An unknown id registers itself.
    type?: ReportType -- What happened. The default is `heartbeat`. A `log` only adds `output`, and is no sign of life.
    status?: string -- The agent's own verdict, which is `healthy`, `degraded` or `failed`, or another monitor's word for one.
    state?: string -- Is read as `status` if that is absent.
    message?: string -- A short explanation, which pages show.
    version?: string -- The agent's version.
    timestamp?: string|number -- When it happened, in RFC 3339 or as Unix seconds or milliseconds. A time with no offset is in UTC.
    last_success?: string|number -- When the agent last succeeded, written as `timestamp` is.
    consecutive_failures?: integer -- How many times in a row it has failed.
    boot_id?: string -- Text that changes with each start of the process. Each new value counts as one start.
    instance?: string -- Which replica is reporting, as a stable name of at most 253 bytes.
    run_id?: string -- Ties the reports of one run together.
    exit_code?: integer|string -- How a run or a process ended, as a number or a signal's name such as `TERM`. On a plain heartbeat, any but 0 is a failed run.
    output?: string -- What the run printed.
    full_output?: string -- A longer output, which is only searched for the job's words.
    values?: number{} -- The numbers that a finished run reports.
    busy?: boolean -- Says that the agent holds work, so that its silence counts whatever its kind.
    snooze?: string|number -- Asks that nothing be expected for this long, up to `7d`. The next sign of life ends it.
    declare?: OwnDeclaration -- The agent's own schedule, and the rules for its runs.
AlertmanagerWebhook:
  about: What Alertmanager sends. Its other fields are ignored.
  fields:
    status: one(firing resolved) -- Only `firing` counts as a heartbeat.
Receipt:
  about: What became of the reports in a request.
  fields:
    accepted: integer -- How many were applied.
    errors?: RefusedItem[] -- The first 1000 that were refused.
    refused?: integer -- How many were refused, if that is more than are listed.
    error?: string -- Why the applied ones are not stored yet.
    code?: ErrorCode -- The code that the errors share, or `invalid` if they differ.
RefusedItem:
  about: One report that was refused.
  extends: Error
  fields:
    index: integer -- Its place in the batch, counted from 0.
KumaAnswer:
  about: An answer in Uptime Kuma's format.
  fields:
    ok: boolean -- Whether the push was taken.
    msg?: string -- Why it was not.

DeclareRequest:
  about: Many declarations.
  fields:
    agents: any{}[] -- For each agent, its `id` and the settings of its declaration.
DeclaredMany:
  about: What became of many declarations.
  fields:
    agents: DeclaredOne[] -- One for each entry of the request, in the same order.
DeclaredOne:
  about: What became of one declaration among many.
  fields:
    agentId?: string -- The agent's id, if it was declared.
    pingUrl?: string -- Its ping URL, if it was declared.
    error?: string -- Why it was refused, if it was.
    code?: ErrorCode -- The same cause, for programs.
AgentList:
  about: A page of agents.
  fields:
    agents: Agent[] -- The agents, by id.
    next: &next-id string? -- The `after` for the next page, or null on the last.
Agent:
  about: An agent, as it stands now.
  fields:
    agentId: &id string -- The agent's id.
    name: string? -- Its name for people.
    description: string? -- What it does.
    tags: string[] -- Its tags.
    labels: string{} -- Its labels.
    runbookUrl: string? -- The link that its pages show.
    kind: Kind -- What its silence means.
    job: boolean -- Whether it has a schedule, or was first seen through a run.
    declaredBy: one(file api self)? -- Who declared it, if anyone did.
    declared: boolean -- Whether the file or the API declares it.
    state: State -- How it stands.
    condition: Condition -- The label that the status page gives it. For an agent that is up, this is the first that holds of `running`, `late`, `degraded`, `expected` and `up`.
    alert: Alert? -- Its incident, while it is down.
    awaitingFirstReport: boolean -- Whether `wait_for_first` is still waiting.
    schedule: Schedule -- When it is expected to report.
    heartbeatStatus: HeartbeatStatus -- What the age of its last heartbeat alone says.
    heartbeatAgeSeconds: number -- How long it has been silent.
    lastHeartbeatAt: time? -- When it was last heard.
    dueAt: time? -- When its next report is due. It is null if the agent is paused, or its schedule has no more runs.
    deadlineAt: time? -- When its grace runs out. It is null when `dueAt` is.
    snoozedUntil: time? -- The end of the snooze that it asked for.
    pausedAt: time? -- When it was paused.
    manualResume: boolean -- Whether its pause outlasts its reports.
    silenced: boolean -- Whether a silence covers it.
    flapping: boolean -- Whether it keeps going down and recovering.
    reportedStatus: Health? -- The verdict that it last reported.
    message: string? -- The message that it last reported.
    consecutiveFailures: integer? -- The failures in a row that it last reported.
    lastSuccessAt: time? -- The last success that it reported.
    version: string? -- The version that it last reported.
    versionDrift: boolean -- Whether that differs from its `expected_version`.
    busy: boolean -- Whether it last said that it holds work.
    restartsInWindow: integer -- The restarts of all its processes within `crashloop_window`, since the latest deploy.
    recentStartsAt: time[] -- The last ten starts of its processes.
    instances: Instance[] -- Its named instances.
    minInstances: integer -- How many instances it must have.
    openRuns: integer -- How many runs have started and not ended.
    maxRuntimeSeconds: number -- How long a run may take.
    failedRuns: integer -- How many runs in a row have failed.
    lastExitCode: integer? -- The exit code of its last run.
    lastRunSeconds: number? -- How long its last timed run took.
    values: number{} -- The numbers that its last run reported.
    dependsOn: string[] -- The ids of its parents.
    dependents: integer -- How many agents are behind it.
    tenants: string[] -- The tenants that list it. A tenant sees only itself here.
    mayRespond: boolean -- Whether the caller may acknowledge, silence and pause it.
    mayControl: boolean -- Whether the caller may also declare and archive it.
AgentDetail:
  about: An agent with its output and its settings.
  extends: Agent
  fields:
    output: string? -- What its last run printed.
    pingUrl: string? -- Its ping URL, which only its admins see.
    declaration: any{}? -- The settings as the API or the job sent them, without `key`.
    declarationProblem: string? -- What in those no longer fits the file.
    etag: string -- Changes with the declaration, but not with the key.
    settings: SettingInForce{} -- Each setting that is in force.
    cronLines: CronLines -- The cron expressions that would start the job when it is expected.
SettingInForce:
  about: The value of a setting, and where it came from.
  fields:
    value: string -- The value, as text.
    source: Source -- The kind of place that set it.
    origin: string -- That place, in words.
CronLines:
  about: The expressions for each scheduler. A list is empty if that scheduler cannot follow the schedule.
  fields:
    debian: CronLine[] -- Those for Debian's cron.
    kubernetes: CronLine[] -- Those for a CronJob.
CronLine:
  about: One cron expression.
  fields:
    expression: string -- The expression.
    timezone: string? -- The zone that it must run in, if that matters.
Schedule:
  about: When an agent is expected to report.
  fields:
    words: string -- The schedule in words.
    expression: string? -- Its `cron` or `on_calendar`.
    timezone: string? -- The zone of its times.
    nextRunAt: time? -- When the next run is expected.
    graceSeconds: number -- How late a report may be.
    learned: boolean -- Whether the agent is judged by its own history.
    explanation: string? -- What that history shows, in words.
    drift: string? -- How its runs disagree with the schedule that it was given.
    learnedSettings: any{}? -- The settings that would say what its runs show.
Instance:
  about: One replica of an agent.
  fields:
    instance: string -- Its name.
    lastHeartbeatAt: time -- When it was last heard.
    late: boolean -- Whether its next report is past due.
    reportedStatus: Health -- The verdict that it last reported.
    consecutiveFailures: integer? -- The failures in a row that it last reported.
    restartsInWindow: integer -- Its restarts within `crashloop_window`.
    version: string? -- The version that it last reported.
    message: string? -- The message that it last reported.
Alert:
  about: The incident of an agent that is down.
  fields:
    id: integer -- The incident's id, which is that of its `AGENT_DOWN` event.
    reason: Reason -- Why the agent is down.
    summary: string -- The same in words.
    since: time -- When it went down.
    changedAt: time -- When it last went down, got worse or left a cause.
    cause: string? -- The agent whose failure explains this one.
    acknowledged: boolean -- Whether somebody has acknowledged it.
    acknowledgement: Acknowledgement? -- Its own acknowledgement, or that of its cause.
    silenced: boolean -- Whether it is silenced.
    hold: Hold? -- What is holding its pages back.
    told: Told[] -- The receivers that have been paged.
    onCall: OnCall[] -- Who is on call in each rotation that its steps name.
    nextPage: NextPage? -- The page that comes next if nothing changes.
Acknowledgement:
  about: Who took an incident on.
  fields:
    at: time -- When they did.
    by: string? -- The person, the token's name or the phone.
    detail: string? -- How they did it.
Hold:
  about: What holds an incident's pages back.
  fields:
    by: HeldBy -- What it is.
    until: time? -- When it ends, if that is known.
Told:
  about: The latest page to one receiver.
  fields:
    receiver: &receiver string -- The receiver's name.
    state: PageState -- How far the page has got.
    at: time? -- When the receiver was paged.
    about: string? -- The cause that the page was about, if it was not about this agent.
OnCall:
  about: Who is on call in one rotation.
  fields:
    rotation: string -- The rotation's name.
    members: string[] -- The members who are on call.
NextPage:
  about: A page that is still to come.
  fields:
    at: time -- When it is due.
    receivers: string[] -- Who will get it.
    urgency: &urgency Urgency -- How insistent the message is.
    reminder: boolean -- Whether it repeats an earlier step.
Archived:
  about: The answer to archiving an agent.
  fields:
    archived: boolean -- Is always true.
    purged?: boolean -- Is true if its history was destroyed too.
PauseRequest:
  about: The terms of a pause.
  others: false
  fields:
    manual_resume?: boolean -- Whether the pause outlasts the agent's reports. The default is the agent's own setting.
Paused:
  about: The answer to a pause or a resumption.
  fields:
    paused: boolean -- Whether the agent is now paused.
    manualResume?: boolean -- Whether the pause outlasts its reports.
Routing:
  about: What the caller's declarations may name.
  fields:
    receivers: NamedReceiver[] -- The receivers.
    rotations: string[] -- The rotations.
    escalations: string[] -- The named escalations.
    calendars: string[] -- The calendars.
    tenants: string[] -- The tenants that the caller can act for.
    idPrefix: string -- The start of the ids that are the tenant's alone.
    formFields: string{} -- The settings in the status page's form, each with its kind of control.
NamedReceiver:
  about: A receiver.
  fields:
    name: *receiver
    type: string -- The service that it sends to.
SchedulePreview:
  about: A schedule and its next runs.
  fields:
    words: string -- The schedule in words.
    timezone: string -- Its zone.
    nextRunsAt: time[] -- The next runs, with that zone's offset.

Service:
  about: The caller and the service, as the summary and the overview both give them.
  fields:
    now: time -- The server's time.
    version: string -- The version of heartwatch.
    user: string? -- The caller's name, if they have signed in.
    role: Role -- The caller's role.
    tenant: string? -- The caller's tenant, if they see only one.
    wholeFleet: boolean -- Whether the caller sees every agent.
    tokensRequired: boolean -- Whether the service has tokens or sign-in.
    hasRotations: boolean -- Whether the caller sees any rotation.
    storeHealthy: boolean -- Whether the store works.
    reloadError: string? -- Why the last reload was refused.
    receivers: ReceiverStatus[] -- How each receiver is. A tenant gets an empty list.
ReceiverStatus:
  about: How a receiver is.
  extends: NamedReceiver
  fields:
    pending: integer -- How many notifications are waiting for it.
    failing: boolean -- Whether deliveries to it are failing.
    lastAnswer: string? -- What it last answered.
Summary:
  about: The fleet in numbers.
  extends: Service
  fields:
    states: integer{State} -- How many agents are in each state.
    heartbeatStatuses: integer{HeartbeatStatus} -- How many have each `heartbeatStatus`.
    late: integer -- How many are late, but not yet down.
    reasons: integer{Reason} -- How many are down for each reason.
Overview:
  about: What the status page draws.
  extends: Service
  fields:
    incidents: OverviewPage -- The agents that are down, with the newest incident first. One whose cause passes the filters is folded under that cause, and is not an item itself.
    others: OverviewPage -- The other agents, by id.
    shown: integer -- How many agents pass the filters, the folded ones included.
    counts: ShowCounts -- How many agents each choice of `show` would keep, under the filters other than `show` and `reason`.
    reasons: ReasonCount{Reason} -- The same for each choice of `reason`.
    fleet: Fleet -- Counts that ignore the filters.
    tenants: string[] -- The tenants that the caller sees.
    refreshSeconds: number -- How long to wait before asking again.
OverviewPage:
  about: One page of a list in the overview.
  fields:
    items: OverviewItem[] -- The agents on this page.
    total: integer -- How long the whole list is.
    skipped: integer -- How many come before this page.
    previous: string? -- The cursor of the page before.
    next: string? -- The cursor of the page after.
OverviewItem:
  about: An agent in the overview.
  extends: Agent
  fields:
    explains: Explained? -- The agents whose silence it explains, whatever the filters.
Explained:
  about: The agents behind a cause.
  fields:
    count: integer -- How many there are.
    agents: ExplainedAgent[] -- The first ten.
ExplainedAgent:
  about: An agent behind a cause.
  fields:
    agentId: *id
    reason: Reason -- Why it is down.
ShowCounts:
  about: How many agents each choice of `show` would keep.
  fields:
    all: integer -- All that pass the other filters.
    down: integer -- Those that are down.
    unhandled: integer -- Those that are down, and neither acknowledged nor silenced.
    late: integer -- Those that are late.
    up: integer -- Those that are up and not late.
    idle: integer -- Those that are idle.
    paused: integer -- Those that are paused.
ReasonCount:
  about: How many agents are down for one reason.
  fields:
    title: string -- The reason in words.
    count: integer -- How many there are.
Fleet:
  about: Counts of all the agents that the caller sees.
  fields:
    down: integer -- How many are down.
    unhandled: integer -- How many of those are neither acknowledged nor silenced.
    explained: integer -- How many of those that are down have a cause.
    empty: boolean -- Whether there is no agent but heartwatch itself.

Acknowledged:
  about: The answer to an acknowledgement, or to taking one back.
  fields:
    acknowledged: boolean -- Whether the incident is now acknowledged.
    already?: boolean -- Is true if it was acknowledged before.
Selection:
  about: The agents that a filter selects. It can be sent on as the body of the next request.
  fields:
    agents: string[] -- Their ids.
    shared: integer -- How many were left out because another tenant also lists them.
    asOf?: time -- When they were selected, if that was for acknowledging.
AcknowledgeRequest:
  about: The agents to acknowledge.
  others: false
  fields:
    agents: string[] -- Up to 100,000 ids.
    asOf?: time -- Passes over each agent whose incident has changed after this time.
    undo?: boolean -- Takes their acknowledgements back instead.
    shared?: &shared integer -- Is ignored, so that a selection can be sent as it came.
AcknowledgedMany:
  about: The answer to acknowledging many agents.
  fields:
    acknowledged: integer -- How many this request acknowledged.
    agents: string[] -- Their ids.
    covered: integer -- How many were acknowledged before, or are covered by their cause.
    recovered: integer -- How many are no longer down.
    changed: integer -- How many have changed after `asOf`.
UnacknowledgedMany:
  about: The answer to taking many acknowledgements back.
  fields:
    unacknowledged: integer -- How many were taken back.
SilenceRequest:
  about: A silence to add. It needs either `match` or `agents`, and either `duration` or `endsAt`.
  others: false
  fields:
    match?: string -- An id, or a glob of ids.
    agents?: string[] -- Up to 100,000 ids, to silence exactly those.
    duration?: string|number -- How long it lasts from its start, such as `2h`.
    startsAt?: string -- When planned work begins. A time with no offset is in UTC.
    endsAt?: string -- When it ends.
    comment?: string -- Why the agents are silenced.
    expectRuns?: boolean -- With `false`, the runs that fall in it are not owed.
    tenant?: string -- Covers only this tenant's agents.
    shared?: *shared
Silence:
  about: A silence.
  fields:
    id: integer -- Its id.
    match: string? -- The id or glob that it covers, or null if it lists its agents.
    agents: string[] -- The first ten of those agents.
    agentCount: integer? -- How many agents it lists.
    comment: string -- Why it was made.
    tenant: string? -- The tenant that it is confined to.
    createdBy: string? -- The person or the named token that made it.
    createdAt: time -- When it was made.
    startsAt: time -- When it begins.
    endsAt: time -- When it ends.
    expectRuns: boolean -- Whether the runs that fall in it are still owed.
    mayLift: boolean -- Whether the caller may lift it.
SilenceList:
  about: The silences.
  fields:
    silences: Silence[] -- Those in force or planned.
    next: &no-next null -- Is always null, as this list has no pages.
LiftedSilence:
  about: The answer to lifting a silence.
  extends: Removed
  fields:
    silence: Silence -- The silence as it was, with all its `agents`.
Removed:
  about: The answer to removing something.
  fields:
    removed: boolean -- Is always true.
SilencePreview:
  about: The agents that a silence would cover.
  fields:
    count: integer -- How many agents fit.
    down: integer -- How many of those are down.
    silenced: integer -- How many of those are silenced now.
    match: string? -- The `match` to silence them by, or null if they must be listed.
    agents: string[] -- The first ten if there is a `match`, and otherwise all of them.
    silences: Silence[] -- The ten newest silences that cover any of them, planned ones included.
    shared: integer -- How many were left out because they are not the caller's alone.
    tenants: string[] -- Whose the others are, for a caller who acts for tenants.

EventList:
  about: A page of events.
  fields:
    events: Event[] -- The events.
    next: &next integer? -- The `after` for the next page, or null on the last.
ArchivedList:
  about: A page of archived agents.
  fields:
    archived: Event[] -- The `AGENT_ARCHIVED` event of each.
    next: *next
Event:
  about: Something that happened to an agent.
  fields:
    id: integer -- The event's id.
    type: EventType -- What happened.
    at: time -- When it happened.
    agentId: *id
    stream: string -- The agent's id, followed by `!watchdog`.
    reason?: Reason -- Why the agent went down or got worse.
    lastHeartbeatAt?: time? -- When it had last been heard by then.
    staleSeconds?: number -- How long it had been silent by then.
    message?: string -- The message that it gave with its failure.
    heartbeatRestoredAt?: time? -- When an agent that has recovered was heard again.
    by?: string -- Who did it.
    detail?: string -- How it was done, or what exactly.
    result?: string -- How a stop command went, or what state an archived agent was in.
    held?: PastHold[] -- What held the pages of the incident that this event ends.
PastHold:
  about: A time in which an incident's pages were held back.
  fields:
    by: HeldBy -- What held them.
    cause: string? -- The agent that explained the incident meanwhile.
    from: time -- When that began.
    until: time? -- When it ended.
NotificationList:
  about: A page of notifications.
  fields:
    notifications: Notification[] -- The notifications.
    next: *next
Notification:
  about: One piece of news for one receiver.
  fields:
    id: integer -- The notification's id.
    agentId: *id
    eventId: integer -- The event that it tells of.
    receiver: *receiver
    notification: &notice string -- What kind of news it is, such as `down`, `escalation`, `reminder` or `recovered`.
    urgency: *urgency
    state: NotificationState -- How far it has got.
    answer: string? -- Why it is in that state, such as what the receiver answered.
    attempts: integer -- How often it has been tried.
    queuedAt: time -- When it was queued.
    finishedAt: time? -- When it left the queue.
AuditLog:
  about: A page of the audit log.
  fields:
    entries: AuditEntry[] -- The entries.
    next: *next
AuditEntry:
  about: One change that somebody made.
  fields:
    id: integer -- The entry's id.
    at: time -- When it was made.
    by: string -- The person, the token's name, or else what kind of caller it was.
    action: Action -- What they did.
    agentId: string? -- The agent that it was about.
    tenant: string? -- The tenant that it was about.
    detail: string? -- More about it, in words.
RefusalList:
  about: The latest refused reports.
  fields:
    refusals: Refusal[] -- The refusals, with those that are alike as one entry.
    next: *no-next
Refusal:
  about: Reports that were refused alike.
  fields:
    agentId: string? -- The agent that the sender named.
    cause: RefusalCause -- Why they were refused.
    error: string -- The same in words.
    route: string -- Where they were sent.
    sender: string? -- The name or kind of the token that was used.
    address: string? -- Where they came from.
    count: integer -- How many there were.
    firstAt: time -- When the first came.
    lastAt: time -- When the last came.
RunList:
  about: A page of runs.
  fields:
    runs: Run[] -- The open runs, and then the others.
    next: *next
Run:
  about: One run of a job. What was not reported is null.
  fields:
    id: integer? -- Its number, which it gets when it ends.
    runId: string? -- The `run_id` of its reports.
    instance: string? -- The instance that reported its finish.
    outcome: one(running succeeded failed missed lost) -- How it went. A missed run never started, and the end of a lost one was never heard.
    slot: time? -- The scheduled time that it counts for.
    startedAt: time? -- When it started.
    endedAt: time? -- When it ended.
    durationSeconds: number? -- How long it took.
    exitCode: integer? -- Its exit code.
    brokenRule: string? -- Why it failed, if a rule decided that.
    message: string? -- The message of its finish.
    values: number{} -- The numbers that it reported.
    outputBytes: integer -- How much of its output is kept.
RunOutput:
  about: The output of a run.
  fields:
    output: string? -- The last 10 kB of what it printed.
ReportList:
  about: A page of a report.
  fields:
    agents: AgentReport[] -- The agents that were watched within the range.
    next: *next-id
Figures:
  about: The figures that a report gives both for one agent and for all.
  fields:
    uptime: &uptime number? -- The share of the watched time that was not down, from 0 to 1. It is null if no time was watched.
    incidents: integer -- How many times down overlap the range.
    timeToAcknowledgeSeconds: number? -- The mean time from going down to the first acknowledgement.
    timeToRecoverSeconds: number? -- The mean time from going down to recovering.
    runs: integer -- How many runs ended within the range.
    failedRuns: integer -- How many of those failed or were lost.
    missedRuns: integer -- How many runs never started.
AgentReport:
  about: The report of one agent.
  extends: Figures
  fields:
    agentId: *id
    usualDurationSeconds: number? -- The median duration of its good runs.
    latestDurationSeconds: number? -- The duration of its last timed run.
    recentDurationSeconds: number? -- The median duration of its last good runs.
    earlierDurationSeconds: number? -- The median duration of its good runs in as long a time before the range.
    firstDay: string -- The first date that the range touches.
    lastDay: string -- The last date that the range touches.
ReportSummary:
  about: The report of many agents together.
  fields:
    from: time -- The start of the range, as it was cut to the history that is kept.
    to: time -- Its end.
    timezone: string -- The zone in which days begin.
    totals: ReportTotals -- The figures of all the agents together.
    days: ReportDay[] -- The same for each day.
    agents: AgentReportByDay[] -- The agents with the lowest uptime.
    slower: AgentReport[] -- The jobs that have slowed down most.
ReportTotals:
  about: The figures of many agents together.
  extends: Figures
  fields:
    agents: integer -- How many agents there are.
    slower: integer -- How many of them have slowed down.
ReportDay:
  about: One day of a report.
  fields:
    date: string -- The date.
    uptime: *uptime
    downSeconds: number -- How much time was down.
    incidents: integer -- How many incidents began on it.
AgentReportByDay:
  about: The report of one agent, with its days.
  extends: AgentReport
  fields:
    days: ReportDay[] -- Its own days.
    outages: Outage[] -- Its last 20 times down, newest first.
Outage:
  about: A time in which an agent was down.
  fields:
    from: time? -- When it began, if that is known.
    to: time? -- When it ended, if it has.

Explanation:
  about: Why an agent pages or does not. In its sentences, backticks mark names.
  fields:
    agentId: *id
    at: time -- The time that was asked about.
    watched: boolean -- Whether the agent is watched now.
    summary: string -- The answer in short.
    parts: ExplanationPart[] -- The answer in full.
    told: SentMessage[] -- The messages that were sent.
    forecast: Message[]? -- The messages that would be sent.
ExplanationPart:
  about: One part of an explanation.
  fields:
    title: string -- Its heading.
    sentences: string[] -- Its text.
Message:
  about: A message in an explanation.
  fields:
    at: time -- When it is sent.
    receiver: *receiver
    agentId: string -- The agent that it is about.
    notification: *notice
    urgency: *urgency
SentMessage:
  about: A message that was sent.
  extends: Message
  fields:
    state: NotificationState -- How far it has got.
Audit:
  about: What would let a failure go unnoticed.
  fields:
    findings: Finding[] -- What was found.
    busiest: BusyAgent[] -- The agents that have paged most of late.
Finding:
  about: One weakness.
  fields:
    kind: FindingKind -- What kind it is.
    problem: string -- What is wrong.
    fix: string -- What to do about it.
    <<: &some-agents
      agents: string[] -- The first few agents that it concerns.
      agentCount: integer -- How many it concerns.
BusyAgent:
  about: An agent that pages often.
  fields:
    agentId: *id
    pages: integer -- How often it has paged.
Replay:
  about: What a change would do.
  fields:
    summary: string -- The answer in short.
    changes: Change[] -- How the agents' settings would change.
    from: time -- The start of the history that was replayed.
    to: time -- Its end.
    runs: integer -- How many runs were replayed.
    outages: integer -- How many outages were replayed.
    pages: PageCounts -- How many pages those give.
    agents: AgentReplay[] -- Up to 1000 agents whose pages differ.
    details: string[] -- Those differences in words.
    caveats: string[] -- What the history cannot show.
Change:
  about: One change to the settings of some agents.
  fields:
    kind: ChangeKind -- What kind it is.
    text: string -- The change in words.
    <<: *some-agents
PageCounts:
  about: A number of pages under each configuration.
  fields:
    before: integer -- Under the one that is running.
    after: integer -- With the change.
AgentReplay:
  about: How one agent's pages would differ.
  fields:
    agentId: *id
    pages: PageCounts -- How many pages it gives.
    unpagedIncidents: integer -- How many of its incidents would no longer be paged.
    newIncidents: integer -- How many more would be paged.

RotationList:
  about: The rotations.
  fields:
    rotations: Rotation[] -- Those that the caller sees.
    next: *no-next
Rotation:
  about: An on-call rotation. Its times carry the offset of its zone.
  fields:
    name: string -- Its name.
    timezone: string -- Its zone.
    members: Member[] -- Its members, in the order of their turns.
    now: Shift -- The current shift.
    next: Shift -- The shift that comes next.
    shifts: Shift[] -- The shifts of the coming days.
    covers: Cover[] -- Its covers.
    mayCover: boolean -- Whether the caller may add and remove covers.
    calendar: string? -- The calendar that names its members.
    problem: string? -- What is wrong with that calendar.
    feedUrl: string -- The address of its iCalendar feed, which is a secret.
Member:
  about: A member of a rotation.
  fields:
    name: string -- Their name.
    receivers: string[] -- The receivers that reach them.
Shift:
  about: A time in which the same members are on call.
  fields:
    members: string[] -- Who is on call.
    receivers: string[] -- The receivers that reach them.
    from: time? -- When it begins.
    until: time? -- When it ends.
    hole: boolean -- Whether the calendar names nobody, so that all members are paged.
    cover: integer? -- The id of the cover that it comes from.
CoverRequest:
  about: A cover to add. A time with no offset is in the rotation's zone.
  others: false
  fields:
    member: string -- Who is on call instead.
    from?: string -- When it begins. The default is now.
    until?: string -- When it ends. The default is the end of that shift.
Cover:
  about: A member who is on call in place of whoever would be.
  fields:
    id: integer -- Its id.
    rotation: string -- The rotation's name.
    member: string -- Who is on call instead.
    from: time -- When it begins.
    until: time -- When it ends.
    createdBy: string? -- Who added it.

GroupList:
  about: Pushed groups, in Pushgateway's format.
  fields:
    status: one(success) -- Is always `success`.
    data: Group[] -- The groups.
Group:
  about: A pushed group. Each further field is a GroupFamily, under the metric's name.
  others: GroupFamily
  fields:
    labels: string{} -- The labels that name the group.
    last_push_successful: boolean -- Whether its last push was taken.
GroupFamily:
  about: One metric of a pushed group.
  fields:
    type: string -- Its type, such as `GAUGE`.
    help?: string -- Its help text.
    time_stamp: time -- When it was pushed.
    metrics: GroupSeries[] -- Its series.
GroupSeries:
  about: One series of a pushed metric. Its numbers are written as text.
  fields:
    labels: string{} -- Its labels.
    value?: string -- Its value, unless it is a histogram or a summary.
    count?: string -- The number of observations in a histogram or a summary.
    sum?: string -- Their sum.
    buckets?: string{} -- The counts of a histogram, by upper bound.
    quantiles?: string{} -- The values of a summary, by quantile.
Imported:
  about: The answer to an import of groups.
  fields:
    imported: ImportedGroup[] -- The groups that were taken.
    refused: RefusedGroup[] -- The groups that were refused.
ImportedGroup:
  about: A group that was imported.
  fields:
    agentId: string -- The agent that stands for it.
    pushedAt: time? -- When it was last pushed.
    lastPushSuccessful: boolean -- Whether its last push was taken.
RefusedGroup:
  about: A group that could not be imported.
  fields:
    labels: string{} -- The labels that name it.
    error: string -- Why it was refused.
Reloaded:
  about: The answer to a reload.
  fields:
    reloaded: boolean -- Is always true.
    changes: string -- What was added, removed and changed.

CheckRequest:
  about: The fields of a check to set, as Healthchecks takes them.
  fields:
    name?: &check-name string -- Its name for people.
    slug?: &check-slug string -- What ping URLs call it.
    tags?: &check-tags string -- Its tags, with spaces between them.
    desc?: &check-desc string -- Its description.
    grace?: &check-grace integer -- How many seconds late it may be.
    methods?: &check-methods string -- Is `POST` if only such pings count, and otherwise empty.
    manual_resume?: &check-resume boolean -- Whether a pause outlasts its pings.
    start_kw?: &check-start string -- The words that mark a start, with commas between them.
    success_kw?: &check-success string -- The words that mark a good run.
    failure_kw?: &check-failure string -- The words that mark a failed run.
    filter_http_body?: &check-filter boolean -- Whether those words are looked for in the body of a ping.
    filter_default_fail?: &check-default boolean -- Whether a ping with none of them is a failure.
    filter_subject?: &check-mail boolean -- Is kept, but does nothing, since heartwatch receives no mail.
    filter_body?: *check-mail
    subject?: &check-subject string -- An older form of `success_kw`, for mail.
    subject_fail?: &check-subject-fail string -- An older form of `failure_kw`, for mail.
    <<: &check-timing
      timeout?: integer -- The seconds from one ping to the next, for a check with no `schedule`.
      schedule?: string -- A cron or `OnCalendar` expression.
      tz?: string -- The zone of that schedule.
    channels?: string -- The ids or names of the channels to page, with commas between them. `*` is all of them, and an empty text is none.
    unique?: one(name slug tags timeout grace)[] -- If a check has the same values in these fields, it is updated and no new one is made.
Check:
  about: An agent, as Healthchecks gives a check.
  fields:
    name: *check-name
    slug: *check-slug
    tags: *check-tags
    desc: *check-desc
    grace: *check-grace
    methods: *check-methods
    manual_resume: *check-resume
    start_kw: *check-start
    success_kw: *check-success
    failure_kw: *check-failure
    filter_http_body: *check-filter
    filter_default_fail: *check-default
    filter_subject: *check-mail
    filter_body: *check-mail
    subject: *check-subject
    subject_fail: *check-subject-fail
    <<: *check-timing
    status: one(new up grace down paused started) -- How it stands. Only `v1` says `started`.
    started: boolean -- Whether a run is open.
    n_pings: integer -- How many pings it has had.
    last_ping: time? -- When it was last pinged.
    next_ping: time? -- When its next ping is due.
    last_duration?: integer -- How many seconds its last timed run took.
    badge_url: string -- The address of its badge.
    ping_url?: string -- Its ping URL, for a caller who may see its key.
    unique_key?: string -- What any other caller can read it by.
    uuid?: string -- What an admin can read and change it by.
    channels?: string -- The ids of its channels, for an admin.
    update_url?: string -- Where an admin changes it.
    pause_url?: string -- Where an admin pauses it.
    resume_url?: string -- Where an admin resumes it.
CheckList:
  about: The checks.
  fields:
    checks: Check[] -- Those that pass the filters.
PingList:
  about: The pings of a check.
  fields:
    pings: Ping[] -- The pings.
Ping:
  about: One ping.
  fields:
    n: integer -- Its number.
    type: one(start success fail log ign) -- What it said. `ign` means that it was ignored.
    date: time -- When it came.
    method: string -- Its HTTP method.
    ua: string -- Its `User-Agent`.
    scheme: &not-kept string -- Is always empty.
    remote_addr: *not-kept
    rid: string? -- The id of its run, if that is a UUID.
    duration?: number -- How many seconds the run that it ended took.
    body_url: string? -- The address of its body.
FlipList:
  about: The changes of a check's status.
  fields:
    flips: Flip[] -- The changes.
Flip:
  about: One change of status.
  fields:
    timestamp: time -- When it happened.
    up: integer -- Is 1 if the check went up, and otherwise 0.
ChannelList:
  about: The channels.
  fields:
    channels: Channel[] -- One for each receiver.
Channel:
  about: A receiver, as Healthchecks gives a channel.
  fields:
    id: string -- Its id.
    name: *receiver
    kind: string -- Healthchecks' name for its type.
BadgeList:
  about: The addresses of the badges.
  fields:
    badges: BadgeUrls{} -- Those of each tag, and under `*` those of all checks.
BadgeUrls:
  about: The addresses of one badge.
  fields:
    svg: string -- A picture that says `up` or `down`.
    json: string -- The counts.
    shields: string -- JSON for shields.io.
    svg3: &three string -- The same, but it can also say `late`.
    json3: *three
    shields3: *three
BadgeCounts:
  about: A badge as numbers.
  fields:
    status: &badge-status one(up late down) -- What the badge says.
    total: integer -- How many checks it covers.
    grace: integer -- How many of them are late.
    down: integer -- How many of them are down.
BadgeForShields:
  about: A badge for shields.io.
  fields:
    schemaVersion: integer -- Is always 1.
    label: string -- The check's name, or the tag.
    message: *badge-status
    color: string -- The colour, in the words of shields.io.
