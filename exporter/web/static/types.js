// The API's answers, as far as the page reads them. Only the type checker loads this file.

/**
 * @typedef {object} Overview
 * @property {string} now
 * @property {string} version
 * @property {"read" | "responder" | "admin"} role
 * @property {string | null} user
 * @property {boolean} wholeFleet
 * @property {boolean} hasRotations
 * @property {string | null} tenant
 * @property {string[]} tenants
 * @property {boolean} tokensRequired
 * @property {boolean} storeHealthy
 * @property {string | null} reloadError
 * @property {Receiver[]} receivers
 * @property {{empty: boolean, down: number, unhandled: number, explained: number}} fleet
 * @property {Record<string, number>} counts
 * @property {Record<string, {title: string, count: number}>} reasons
 * @property {number} shown
 * @property {number} refreshSeconds
 * @property {Page} incidents
 * @property {Page} others
 */

/** @typedef {{total: number, skipped: number, previous: string | null, next: string | null, items: Agent[]}} Page */

/**
 * @typedef {object} Receiver
 * @property {string} name
 * @property {string} type
 * @property {number} pending
 * @property {boolean} failing
 * @property {string | null} lastAnswer
 */

/**
 * @typedef {object} Agent
 * @property {string} agentId
 * @property {string} kind
 * @property {"up" | "idle" | "down" | "paused"} state
 * @property {"down" | "paused" | "idle" | "running" | "late" | "degraded" | "expected" | "up"} condition
 * @property {boolean} job
 * @property {Schedule} schedule
 * @property {string[]} tenants
 * @property {boolean} mayControl
 * @property {boolean} mayRespond
 * @property {"file" | "api" | "self" | null} declaredBy
 * @property {string | null} name
 * @property {string[]} tags
 * @property {string | null} description
 * @property {boolean} awaitingFirstReport
 * @property {string | null} pausedAt
 * @property {boolean} manualResume
 * @property {string[]} dependsOn
 * @property {number} dependents
 * @property {Record<string, number>} values
 * @property {string | null} lastHeartbeatAt
 * @property {number} heartbeatAgeSeconds
 * @property {"ok" | "degraded" | "down"} heartbeatStatus
 * @property {string | null} dueAt
 * @property {string | null} deadlineAt
 * @property {number} restartsInWindow
 * @property {string[]} recentStartsAt
 * @property {string | null} reportedStatus
 * @property {number | null} consecutiveFailures
 * @property {string | null} lastSuccessAt
 * @property {string | null} version
 * @property {boolean} versionDrift
 * @property {string | null} message
 * @property {boolean} busy
 * @property {string | null} snoozedUntil
 * @property {number} failedRuns
 * @property {number | null} lastExitCode
 * @property {Record<string, string>} labels
 * @property {string | null} runbookUrl
 * @property {boolean} silenced
 * @property {boolean} flapping
 * @property {Instance[]} instances
 * @property {number} minInstances
 * @property {{count: number, agents: {agentId: string, reason: string}[]} | null} [explains]
 * @property {Alert | null} alert
 * @property {string | null} output This and those below are not in lists.
 * @property {string | null} pingUrl
 * @property {string} etag
 * @property {Record<"debian" | "kubernetes", {expression: string, timezone: string | null}[]>} cronLines
 * @property {Record<string, unknown> | null} declaration
 * @property {string | null} declarationProblem
 * @property {Record<string, {value: string, source: string, origin: string}>} settings
 */

/**
 * @typedef {object} Schedule
 * @property {string} words
 * @property {boolean} learned
 * @property {string | null} expression
 * @property {string | null} timezone
 * @property {string | null} nextRunAt
 * @property {number} graceSeconds
 * @property {string | null} explanation
 * @property {string | null} drift
 * @property {Record<string, unknown> | null} learnedSettings
 */

/**
 * @typedef {object} Alert
 * @property {string} reason
 * @property {string} since
 * @property {string} changedAt
 * @property {boolean} acknowledged
 * @property {boolean} silenced
 * @property {string | null} cause
 * @property {string} summary
 * @property {{by: string, until: string | null} | null} hold
 * @property {{receiver: string, state: string, at: string | null, about: string | null}[]} told
 * @property {{at: string, by: string | null, detail: string | null} | null} acknowledgement
 * @property {{rotation: string, members: string[]}[]} onCall
 * @property {{at: string, receivers: string[], urgency: string, reminder: boolean} | null} nextPage
 */

/**
 * @typedef {object} Instance
 * @property {string} instance
 * @property {string} lastHeartbeatAt
 * @property {boolean} late
 * @property {string} reportedStatus
 * @property {number | null} consecutiveFailures
 * @property {number} restartsInWindow
 * @property {string | null} version
 * @property {string | null} message
 */

/**
 * @typedef {object} Run
 * @property {number | null} id
 * @property {string | null} instance
 * @property {string | null} slot
 * @property {string | null} startedAt
 * @property {string | null} endedAt
 * @property {number | null} durationSeconds
 * @property {"running" | "succeeded" | "failed" | "missed" | "lost"} outcome
 * @property {number | null} exitCode
 * @property {string | null} brokenRule
 * @property {string | null} message
 * @property {Record<string, number>} values
 * @property {number} outputBytes
 */

/** @typedef {{date: string, uptime: number | null, downSeconds: number, incidents: number}} Day */

/**
 * @typedef {object} Figures
 * @property {number | null} uptime
 * @property {number} incidents
 * @property {number | null} timeToAcknowledgeSeconds
 * @property {number | null} timeToRecoverSeconds
 * @property {number} runs
 * @property {number} failedRuns
 * @property {number} missedRuns
 */

/**
 * @typedef {object} Report
 * @property {string} timezone
 * @property {string} from
 * @property {string} to
 * @property {Figures & {agents: number, slower: number}} totals
 * @property {Day[]} days
 * @property {(Figures & {agentId: string, days: Day[], outages: {from: string | null, to: string | null}[]})[]} agents
 * @property {{agentId: string, earlierDurationSeconds: number, recentDurationSeconds: number}[]} slower
 */

/**
 * @typedef {object} AgentEvent
 * @property {number} id
 * @property {string} type
 * @property {string} at
 * @property {string} agentId
 * @property {string} [reason]
 * @property {string} [result]
 * @property {string} [detail]
 * @property {string} [message]
 * @property {string} [by]
 */

/**
 * @typedef {object} Notification
 * @property {number} id
 * @property {string} agentId
 * @property {string} receiver
 * @property {string} notification
 * @property {string} urgency
 * @property {"queued" | "delivered" | "refused" | "dropped" | "postponed"} state
 * @property {string} queuedAt
 * @property {string | null} finishedAt
 * @property {number} attempts
 * @property {string | null} answer
 */

/**
 * @typedef {object} Silence
 * @property {number} id
 * @property {string | null} match
 * @property {string[]} agents
 * @property {number | null} agentCount
 * @property {string} comment
 * @property {string | null} createdBy
 * @property {string | null} tenant
 * @property {string} createdAt
 * @property {string} startsAt
 * @property {string} endsAt
 * @property {boolean} expectRuns
 * @property {boolean} mayLift
 */

/**
 * Whom a silence would cover.
 * @typedef {object} Reach
 * @property {string | null} match Null if it must list its `agents`, which are then all there.
 * @property {string[]} agents
 * @property {number} count
 * @property {number} down
 * @property {number} silenced
 * @property {number} shared
 * @property {Silence[]} silences
 * @property {string[]} tenants
 * @property {string} [tenant] The one that the page has chosen.
 */

/** @typedef {{id: number, member: string, from: string, until: string}} Cover */

/** @typedef {{members: string[], from: string | null, until: string | null, hole: boolean, cover: number | null}} Shift */

/**
 * @typedef {object} Rotation
 * @property {string} name
 * @property {string} timezone
 * @property {string | null} problem
 * @property {{name: string}[]} members
 * @property {Shift} now
 * @property {Shift} next
 * @property {Shift[]} shifts
 * @property {Cover[]} covers
 * @property {boolean} mayCover
 * @property {string} feedUrl
 */

/**
 * What the page knows. A part is absent until it has loaded; `agent` is null if there is none.
 * Events, notifications and runs are newest first.
 * @typedef {object} View
 * @property {Overview} overview
 * @property {string} [refusal] Why the server did not take the route's filters.
 * @property {Agent | null} [agent]
 * @property {AgentEvent[]} [events]
 * @property {Notification[]} [notifications]
 * @property {Silence[]} [silences]
 * @property {{archived: AgentEvent[], next: number | null}} [archived]
 * @property {{runs: Run[], next: number | null}} [runs]
 * @property {Report} [report]
 * @property {string} [reportOf] The range and the agents that it, or its refusal, answers for.
 * @property {Rotation[]} [rotations]
 * @property {{asked: string, summary: string, parts: {title: string, sentences: string[]}[]}} [story]
 * @property {{findings: Finding[], busiest: {agentId: string, pages: number}[]}} [audit]
 * @property {Routing | null} [routing] Null unless the reader is an admin.
 * @property {{words: string, timezone: string, nextRunsAt: string[]} | string} [preview] Or its refusal.
 */

/** @typedef {{problem: string, fix: string, agents: string[], agentCount: number}} Finding */

/** @typedef {{summary: string, details: string[], caveats: string[]}} Review */

/**
 * @typedef {object} Routing
 * @property {{name: string}[]} receivers
 * @property {string[]} escalations
 * @property {string[]} rotations
 * @property {string[]} calendars
 * @property {string[]} tenants
 * @property {string} idPrefix
 * @property {Record<string, string>} formFields How the form holds each setting that has a field.
 */

/** @typedef {import("./route.js").Route} Route */

/**
 * By the name in an element's `data-click`, `data-input` and so on.
 * @typedef {Record<string, (element: HTMLInputElement & HTMLFormElement, view: View, route: Route) => unknown>} Handlers
 */

/**
 * One of the page's views.
 * @typedef {object} Screen
 * @property {(route: Route) => string} title
 * @property {(route: Route) => Promise<Partial<View>>} live Loads what is true now.
 * @property {(route: Route) => Promise<Partial<View>>} records Loads what needs the store.
 * @property {(route: Route) => number} [recordsLast] In milliseconds, if longer than the rest.
 * @property {Handlers} handlers
 * @property {(view: View, route: Route, stale: boolean) => import("./dom.js").Child[]} draw
 */

export {};
