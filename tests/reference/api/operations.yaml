# What each route takes and answers, under the heading that the manual gives it. Its method, path and
# role must be in the router's tables. ../api_source.py explains the notation.
#
# An answer's or a body's type can also be a media type or `nothing`, with ` or ` between several.
# `body?` is an optional body, and `errors` the type of an error that is not listed.

Reports:
  POST /api/heartbeats:
    id: sendHeartbeats
    summary: Takes one heartbeat, or a batch of them.
    description: The body is read as JSON or JSON Lines, whatever its Content-Type says.
    body: Heartbeat|Heartbeat[] or application/jsonl
    errors: Receipt|Error
    answers: &receipts
      200: Receipt -- All of it is stored.
      400: Receipt|Error -- Something was refused. The good items of a batch were applied.
      401: Receipt|Error -- The token is missing or unknown.
      403: Receipt|Error -- No item was allowed.
      413: Error -- The body is over 1 MiB.
      503: Receipt|Error -- It is not stored yet. Send it again.
  POST /api/heartbeats/alertmanager/{id}:
    id: sendAlertmanagerWebhook
    summary: Takes a firing alert from Alertmanager's webhook as a heartbeat.
    path: &agent
      id: string -- The agent's id.
    body: AlertmanagerWebhook
    errors: Receipt|Error
    answers: *receipts
  GET POST /ping/{key}:
    id: ping
    summary: Reports a good run, as a ping to Healthchecks does.
    description: A body is kept as the run's output. The header `Heartwatch-Error-Code` has the code of an error.
    path:
      key: string -- The agent's key. While there are no tokens, it can also be an agent's id.
    <<: &ping
      query:
        rid: string -- The run's id, as a UUID.
        create: one(1) -- Registers an agent that is not known yet.
        status: string -- A word for how the run went, such as `ok` or `fail`.
        state: string -- The same as `status`.
        exit_code: string -- The run's exit code, or the name of a signal.
        status_code: string -- The same as `exit_code`.
        s: string -- The same as `exit_code`.
      body?: text/plain
      errors: text/plain
      answers:
        200: text/plain -- The ping is stored.
        201: text/plain -- The ping is stored, and `create` has registered the agent.
        400: text/plain -- The ping cannot be read, or a limit is reached.
        404: text/plain -- The key or the agent is unknown.
        409: text/plain -- Several agents have that slug.
  GET POST /ping/{key}/{signalOrSlug}:
    id: pingWithSignalOrSlug
    summary: Reports a start, a failure or an exit code, or a good run of an agent named by its slug.
    path:
      key: string -- An agent's key, or an `ingest` token.
      signalOrSlug: string -- After a key, this is `start`, `fail`, `log` or an exit code. After a token, it is an agent's slug or id.
    <<: *ping
  GET POST /ping/{token}/{slug}/{signal}:
    id: pingWithSlugAndSignal
    summary: Reports a start, a failure or an exit code of an agent named by its slug.
    path:
      token: string -- An `ingest` token.
      slug: string -- The agent's slug or id.
      signal: string -- One of `start`, `fail` and `log`, or an exit code.
    <<: *ping
  GET POST /api/push/{key}:
    id: pushAsToKuma
    summary: Reports a run, as a push to Uptime Kuma does.
    path:
      key: string -- The agent's key.
    query:
      status: string -- A word for how the run went. An unknown word means that it failed.
      msg: string -- A short message.
      ping: number -- Is kept as the run's value `ping`.
    errors: KumaAnswer
    answers:
      200: KumaAnswer -- The push is stored.
      404: KumaAnswer -- The key is unknown, or the push cannot be read.

Agents:
  GET /api/agents:
    id: listAgents
    summary: Lists the agents, by id.
    query:
      state: State[] -- Keeps the agents in one of these states.
      condition: Condition[] -- Keeps the agents in one of these conditions.
      status: HeartbeatStatus[] -- Keeps the agents whose `heartbeatStatus` is one of these.
      kind: Kind[] -- Keeps the agents of these kinds.
      reason: Reason[] -- Keeps the agents that are down for one of these reasons.
      match: &match string -- Keeps the agent with this id, or else those whose ids fit it as a glob.
      q: &part string -- Keeps the agents whose ids contain this, in any letter case.
      fields: string[] -- Gives only these fields of each agent, which is quicker. The answer then lacks the others.
      limit: &limit integer -- How many to list. The default is 1000, and the most is 10,000.
      after: string -- The `next` of the page before.
    answers:
      200: AgentList -- A page of agents.
      400: &invalid Error -- A parameter or a field is unknown, or cannot be read.
  GET /api/agents/{id}:
    id: getAgent
    summary: Gives one agent, with its last output and its settings.
    path: *agent
    answers:
      200: AgentDetail -- The agent. The header `ETag` has its `etag`.
      404: &no-agent Error -- There is no such agent.
  PUT /api/agents/{id}:
    id: declareAgent
    summary: Declares an agent, or replaces its declaration.
    path: *agent
    header:
      If-None-Match: one(*) -- Refuses to replace a declaration.
      If-Match: string -- Replaces the declaration only if the agent still has this `etag`.
    body?: Declaration
    answers:
      200: AgentDetail -- The declaration is replaced.
      201: AgentDetail -- The declaration is new.
      400: Error -- A setting is wrong, or a limit is reached.
      409: &in-file Error -- The file declares this id.
      412: Error -- The condition in a header does not hold.
  POST /api/declarations:
    id: declareMany
    summary: Declares up to 1,000 agents, each as `PUT /api/agents/{id}` would.
    body: DeclareRequest
    answers:
      200: DeclaredMany -- All are declared.
      400: DeclaredMany|Error -- An entry was refused, and the others are declared. Or the body cannot be read.
  DELETE /api/agents/{id}:
    id: archiveAgent
    summary: Removes an agent's declaration, and stops watching it.
    path: *agent
    query:
      purge: boolean -- Also destroys its runs, outputs and events, even if it is archived already.
    answers:
      200: Archived -- It is archived.
      400: *invalid
      404: *no-agent
      409: *in-file
  POST /api/agents/{id}/key:
    id: replaceKey
    summary: Replaces an agent's key, so that its old ping URL stops working.
    path: *agent
    answers:
      200: AgentDetail -- The agent, with its new `pingUrl`.
      400: *invalid
      404: *no-agent
      409: Error -- The API does not declare this agent, or its declaration no longer fits the file.
  POST /api/agents/{id}/keep-learned:
    id: keepLearned
    summary: Declares the schedule that an agent's runs show.
    path: *agent
    query:
      timezone: string -- The zone to write the schedule in. The default is the agent's own.
    answers:
      200: AgentDetail -- The agent, with its new declaration.
      400: *invalid
      404: *no-agent
      409: Error -- No setting says what its runs show, or the file declares this id.
  POST /api/agents/{id}/pause:
    id: pauseAgent
    summary: Expects nothing of an agent until it next reports.
    path: *agent
    query:
      manual_resume: boolean -- The same as in the body.
    body?: PauseRequest
    answers:
      200: Paused -- It is paused.
      400: *invalid
      404: *no-agent
      409: Error -- It is `heartwatch` itself, which cannot be paused.
  POST /api/agents/{id}/resume:
    id: resumeAgent
    summary: Watches a paused agent again, timed from now.
    path: *agent
    answers:
      200: Paused -- It is watched again, or was not paused.
      400: *invalid
      404: *no-agent
  GET /api/routing:
    id: getRouting
    summary: Lists what the caller's declarations may name.
    query:
      tenant: string -- Chooses a tenant, for a person who is an admin of several.
    answers:
      200: Routing -- The receivers, rotations, escalations and calendars.
      400: *invalid
  GET /api/schedule:
    id: previewSchedule
    summary: Puts a schedule into words, and lists its next runs.
    description: It needs either `cron` or `on_calendar`.
    query:
      cron: string -- Cron expressions, one on each line.
      on_calendar: string -- The `OnCalendar` expressions of a systemd timer, one on each line.
      scheduler: Scheduler -- The program that runs the cron expressions.
      timezone: string -- The zone of the schedule. The default is UTC.
      except: string -- Calendars of days off, one on each line.
      limit: integer -- How many runs to list. The default is 5, and the most is 100.
    answers:
      200: SchedulePreview -- The schedule.
      400: *invalid
  GET /api/summary:
    id: getSummary
    summary: Counts the agents, and says how the store and the receivers are.
    answers:
      200: Summary -- The counts.
  GET /api/overview:
    id: getOverview
    summary: Gives what the status page draws.
    query:
      <<: &filters
        show: Show -- Keeps these agents. `unhandled` means down, and neither acknowledged nor silenced. The other choices do not overlap.
        reason: Reason -- Keeps the agents that are down for this reason.
        kind: Kind -- Keeps the agents of this kind.
        tenant: string -- Keeps this tenant's agents.
        cause: string -- Keeps the agents whose silence this one explains.
        q: string -- Keeps the agents that fit each of up to 20 search words.
      limit: integer -- How many to put in each list. The default is 50, and the most is 500.
      older: string -- The `next` or `previous` of `incidents`.
      after: string -- The `next` or `previous` of `others`.
    answers:
      200: Overview -- The counts and a page of each list.
      400: *invalid

Incidents and silences:
  POST /api/agents/{id}/ack:
    id: acknowledge
    summary: Acknowledges an agent's incident, which holds back its later steps.
    <<: &ack
      path: *agent
      query:
        asOf: time -- Does nothing if the incident has changed after this time. Pass the `alert.changedAt` that you saw.
      answers:
        200: Acknowledged -- It is done.
        400: *invalid
        404: *no-agent
        409: Error -- The agent is not down, or the acknowledgement to take back is that of its cause.
        412: Error -- The incident has changed after `asOf`.
  DELETE /api/agents/{id}/ack:
    id: unacknowledge
    summary: Takes an acknowledgement back.
    <<: *ack
  GET /api/selection:
    id: selectAgents
    summary: Lists the ids that a filter selects, to acknowledge or silence them together.
    query:
      for!: one(acknowledge silence) -- What you will do with them.
      <<: *filters
    answers:
      200: Selection -- The ids.
      400: *invalid
  POST /api/acknowledgements:
    id: acknowledgeMany
    summary: Acknowledges the incidents of many agents, or takes that back.
    body: AcknowledgeRequest
    answers:
      200: AcknowledgedMany|UnacknowledgedMany -- What was done.
      400: *invalid
  GET POST /ack/{incident}/{signature}:
    id: followAcknowledgementLink
    summary: Shows the page behind a message's acknowledgement link. A POST acknowledges.
    path:
      incident: integer -- The incident's id.
      signature: &signature string -- The secret part of the link.
    query:
      asOf: time -- A POST does nothing if the incident has changed after this time.
      undo: one(true) -- A POST takes the acknowledgement back.
    errors: text/html
    answers:
      200: text/html -- How the incident stands.
      303: text/html -- A POST with `asOf` has been carried out.
      404: text/html -- The link is too old, or is not whole.
      412: text/html -- The incident has changed after `asOf`.
  GET /api/silences:
    id: listSilences
    summary: Lists the silences that are in force or planned.
    query:
      agent: string -- Keeps those that cover this agent.
    answers:
      200: SilenceList -- All of them.
      400: *invalid
  POST /api/silences:
    id: addSilence
    summary: Postpones paging, now or for planned work.
    body: SilenceRequest
    answers:
      200: Silence -- The silence.
      400: *invalid
  DELETE /api/silences/{id}:
    id: liftSilence
    summary: Lifts a silence.
    path:
      id: integer -- The silence's id.
    answers:
      200: LiftedSilence -- It is lifted.
      400: *invalid
      404: &no-silence Error -- There is no such silence.
  GET /api/silence-preview:
    id: previewSilence
    summary: Says which agents a silence would cover.
    query:
      match: string -- An id or a glob. If that fits nothing, it is taken as search words.
      silence: integer -- Asks about the silence with this id instead.
      <<: *filters
    answers:
      200: SilencePreview -- The agents.
      400: *invalid
      404: *no-silence

History:
  GET /api/events:
    id: listEvents
    summary: Lists the events, oldest first.
    query: &log
      agent: string -- Keeps those about this agent.
      order: one(oldest newest) -- Which come first.
      limit: *limit
      after: &after integer -- The `next` of the page before.
    answers:
      200: EventList -- A page of events.
      400: *invalid
  GET /api/notifications:
    id: listNotifications
    summary: Lists who was told what, when, and with what answer.
    query:
      <<: *log
      state: one(queued) -- Keeps those that are still waiting.
    answers:
      200: NotificationList -- A page of notifications.
      400: *invalid
  GET /api/audit-log:
    id: listAuditLog
    summary: Lists who changed what.
    query: *log
    answers:
      200: AuditLog -- A page of entries.
      400: *invalid
  GET /api/archived:
    id: listArchived
    summary: Lists the agents that were archived and have not come back, newest first.
    query: {q: *part, limit: *limit, after: *after}
    answers:
      200: ArchivedList -- A page of them.
      400: *invalid
  GET /api/refusals:
    id: listRefusals
    summary: Lists the latest reports that were refused, newest first.
    query:
      agent: string -- Keeps those that name this agent.
      limit: integer -- How many to list. At most 500 are kept.
    answers:
      200: RefusalList -- The refusals.
      400: *invalid
  GET /api/agents/{id}/runs:
    id: listRuns
    summary: Lists a job's runs, newest first.
    path: *agent
    query: {limit: *limit, after: *after}
    answers:
      200: RunList -- A page of runs.
      400: *invalid
      404: *no-agent
  GET /api/agents/{id}/runs/{run}/output:
    id: getRunOutput
    summary: Gives the output of one run.
    path:
      <<: *agent
      run: integer -- The run's `id`.
    answers:
      200: RunOutput -- The output.
      404: Error -- There is no such agent or run.
  GET /api/report:
    id: getReport
    summary: Gives each agent's uptime, incidents and runs, by id.
    query:
      <<: &range
        from: string -- The start, as a date, an RFC 3339 time or Unix seconds. The default is 30 days before `to`.
        to: string -- The end, which is not included. The default is now.
        timezone: string -- The zone in which days begin. The default is UTC.
        match: *match
      format: one(json csv) -- The format. A header `Accept` of `text/csv` also chooses CSV.
      limit: integer -- How many to list. The default is 1000, or in CSV the most, which is 10,000.
      after: string -- The `next` of the page before. In CSV, the header `Link` names the next page.
    answers:
      200: ReportList or text/csv -- A page of the report.
      400: *invalid
  GET /api/report/summary:
    id: getReportSummary
    summary: Sums up a report of at most 400 days, and names the agents that did worst.
    query:
      <<: *range
      limit: integer -- How many agents to name. The default is 20, and the most is 500.
    answers:
      200: ReportSummary -- The totals and the days.
      400: *invalid

Questions:
  GET /api/agents/{id}/explanation:
    id: explainAgent
    summary: Says why an agent pages or does not.
    path: *agent
    query:
      at: string -- A time in the past or the future to ask about. The default is now.
      timezone: &zone string -- The zone of the times in its sentences. The default is UTC.
    answers:
      200: Explanation -- The explanation.
      400: *invalid
      404: *no-agent
  GET /api/audit:
    id: audit
    summary: Lists what would let a failure go unnoticed.
    query: {timezone: *zone}
    answers:
      200: Audit -- The findings.
      400: *invalid
  POST /api/replay:
    id: replayConfiguration
    summary: Says what a draft of the configuration would change, and would have paged.
    description: A draft has only the keys that decide who is paged and when, in up to 8 MiB of YAML or JSON. `heartwatch check-config --against` makes one from a file.
    query: &replay
      days: integer -- How much of the history to replay. The default is 30.
      timezone: *zone
    body: application/yaml or any{}
    answers:
      200: Replay -- The differences.
      400: *invalid
  POST /api/agents/{id}/replay:
    id: replayDeclaration
    summary: Says what a declaration of one agent would change, and would have paged.
    path: *agent
    query: *replay
    body?: Declaration
    answers:
      200: Replay -- The differences.
      400: *invalid
      404: *no-agent
      409: *in-file

On call:
  GET /api/rotations:
    id: listRotations
    summary: Lists the rotations, with who is on call and the coming shifts.
    query:
      days: integer -- How far ahead to list shifts. The default is 35, and the most is 366.
    answers:
      200: RotationList -- All of them.
      400: *invalid
  POST /api/rotations/{name}/covers:
    id: addCover
    summary: Puts a member on call in place of whoever would be.
    path: &rotation
      name: string -- The rotation's name.
    body: CoverRequest
    answers:
      200: Cover -- The cover.
      400: *invalid
      404: Error -- There is no such rotation.
  DELETE /api/rotations/{name}/covers/{id}:
    id: removeCover
    summary: Removes a cover, or ends it now if it has begun.
    path:
      <<: *rotation
      id: integer -- The cover's id.
    answers:
      200: Removed -- It is removed.
      400: *invalid
      404: Error -- There is no such rotation or cover.
  GET /on-call/{name}/{signature}.ics:
    id: getRotationFeed
    summary: Gives a rotation's shifts as an iCalendar feed. The address is its `feedUrl`.
    path:
      <<: *rotation
      signature: *signature
    query:
      member: string -- Keeps this member's shifts.
    answers:
      200: text/calendar -- The shifts of the last week and the coming year.
      400: *invalid
      404: Error -- There is no such feed.

Metrics and pushed groups:
  GET /metrics:
    id: scrape
    summary: Gives heartwatch's metrics, and then the pushed series.
    answers: &exposition
      200: text/plain -- The series, in Prometheus's text format.
  GET /metrics/pushed:
    id: scrapePushed
    summary: Gives only the pushed series.
    answers: *exposition
  PUT POST /metrics/job/{job}:
    id: pushJob
    summary: Takes a push, as Pushgateway does. PUT replaces all of the group's metrics, and POST those that it names.
    path: &job
      job: string -- The group's `job` label.
    <<: &push
      body?: text/plain or application/vnd.google.protobuf
      errors: text/plain or Error
      answers:
        200: text/plain -- The push is stored.
        400: text/plain -- The push cannot be read, is inconsistent with others, or is over a limit.
        403: text/plain or Error -- The caller may not push to this group.
  DELETE /metrics/job/{job}:
    id: deleteJob
    summary: Removes the group that has only this `job` label.
    path: *job
    <<: &delete-group
      errors: text/plain or Error
      answers:
        202: text/plain -- The group is gone.
        403: text/plain or Error -- The caller may not remove this group.
  PUT POST /metrics/job/{job}/{label}/{value}:
    id: pushGroup
    summary: Takes a push to a group with more labels.
    description: Any number of further labels and values may follow in the path.
    path: &group
      <<: *job
      label: string -- The name of another label. With `@base64` after it, its value is in URL-safe base64.
      value: string -- That label's value.
    <<: *push
  DELETE /metrics/job/{job}/{label}/{value}:
    id: deleteGroup
    summary: Removes the group that has exactly these labels.
    path: *group
    <<: *delete-group
  GET /api/v1/metrics:
    id: listGroups
    summary: Lists the pushed groups, as Pushgateway does.
    answers:
      200: GroupList -- All of them.
  POST /api/v1/admin/import:
    id: importGroups
    summary: Takes the groups that a Pushgateway has listed.
    body: GroupList
    answers:
      200: Imported -- Which groups were taken, and which were not.
      400: *invalid
  PUT /api/v1/admin/wipe:
    id: wipeGroups
    summary: Removes all pushed groups.
    answers:
      202: text/plain -- They are gone.
      400: *invalid

The service:
  GET /-/healthy:
    id: probeHealth
    summary: Says whether the timers and the sender are running.
    description: A failing store does not fail this probe, since heartwatch then still hears and still pages.
    answers:
      200: text/plain -- They are.
      503: Error -- One of them hangs.
  GET /-/ready:
    id: probeReadiness
    summary: Says whether heartwatch can take requests.
    description: A failing store does not fail this probe either.
    answers:
      200: text/plain -- It has started and, with PostgreSQL, a leader is in reach.
      503: Error -- No leader is in reach.
  POST /-/reload:
    id: reload
    summary: Reads the configuration again.
    answers:
      200: Reloaded -- The new configuration is in force.
      400: Error -- It is refused, and the old one stays in force.
  GET /:
    id: getStatusPage
    summary: Gives the status page.
    answers:
      200: text/html -- The page.
      403: Error or text/html -- The caller may not read. With `sign_in`, a page says whom to ask.
  GET /assets/{file}:
    id: getAsset
    summary: Gives a script, a style sheet or a picture of the status page.
    path:
      file: string -- The file's name.
    answers:
      200: text/javascript or text/css or image/svg+xml -- The file.
      404: Error -- There is no such file.

Healthchecks' Management API:
  GET /api/v3/checks/:
    id: listChecks
    summary: Lists every agent as a check.
    query:
      tag: string -- Keeps the checks with this tag. It may be repeated.
      slug: string -- Keeps the checks with this slug.
    answers:
      200: CheckList -- All of them.
  POST /api/v3/checks/:
    id: createCheck
    summary: Declares an agent as a check.
    body?: CheckRequest
    answers:
      200: Check -- A check that `unique` found is updated.
      201: Check -- The check is new.
      400: &bad-check Error -- A field is wrong.
  GET /api/v3/checks/{uuid}:
    id: getCheck
    summary: Gives one check.
    <<: &check
      path: &uuid
        uuid: string -- The check's `uuid`. For reading, its `unique_key` will also do.
      answers: &check-answers
        200: Check -- The check.
        404: &no-check Error -- There is no such check.
  POST /api/v3/checks/{uuid}:
    id: updateCheck
    summary: Changes the fields of a check that the body names.
    path: *uuid
    body?: CheckRequest
    answers:
      <<: *check-answers
      400: *bad-check
      409: *in-file
  DELETE /api/v3/checks/{uuid}:
    id: deleteCheck
    summary: Archives a check.
    path: *uuid
    answers:
      <<: *check-answers
      409: *in-file
  POST /api/v3/checks/{uuid}/pause:
    id: pauseCheck
    summary: Pauses a check.
    <<: *check
  POST /api/v3/checks/{uuid}/resume:
    id: resumeCheck
    summary: Resumes a paused check.
    path: *uuid
    answers:
      <<: *check-answers
      409: Error -- It is not paused.
  GET /api/v3/checks/{uuid}/pings/:
    id: listPings
    summary: Lists a check's pings, newest first.
    path: *uuid
    answers:
      200: PingList -- Up to 1000 pings.
      404: *no-check
  GET /api/v3/checks/{uuid}/pings/{n}/body:
    id: getPingBody
    summary: Gives the body of one ping.
    path:
      <<: *uuid
      n: integer -- The ping's number.
    answers:
      200: text/plain -- The body.
      404: Error -- There is no such check or body.
  GET /api/v3/checks/{uuid}/flips/:
    id: listFlips
    summary: Lists the times at which a check went up or down, newest first.
    path: *uuid
    query:
      seconds: integer -- Keeps those of the last so many seconds.
      start: integer -- Keeps those from this Unix time on.
      end: integer -- Keeps those before this Unix time.
    answers:
      200: FlipList -- The changes.
      400: Error -- A parameter cannot be read.
      404: *no-check
  GET /api/v3/channels/:
    id: listChannels
    summary: Lists the receivers that the caller may route to.
    answers:
      200: ChannelList -- All of them.
  GET /api/v3/badges/:
    id: listBadges
    summary: Lists the addresses of the badges.
    answers:
      200: BadgeList -- Those of each tag.
  GET /badge/{project}/{signature}.{format}:
    id: getProjectBadge
    summary: Gives the badge of all checks.
    path: &project
      project: string -- The part of the address that stands for a tenant, or for the whole fleet.
      signature: *signature
      format: &format one(svg json shields) -- A picture, the counts, or JSON for shields.io.
    answers: &badge
      200: image/svg+xml or BadgeCounts|BadgeForShields -- The badge.
      404: Error -- There is no such badge.
  GET /badge/{project}/{signature}/{tag}.{format}:
    id: getTagBadge
    summary: Gives the badge of the checks with one tag.
    path:
      <<: *project
      tag: string -- The tag.
    answers: *badge
  GET /b/2/{key}.{format}:
    id: getCheckBadge
    summary: Gives the badge of one check. The address is its `badge_url`.
    description: Under `/b/3/` it can also say `late`.
    path: {key: *signature, format: *format}
    answers: *badge
  GET /api/v3/status/:
    id: getStoreStatus
    summary: Says whether the store works.
    answers:
      200: text/plain -- It does.
      503: Error -- It is failing.
