# Three teams that sign in, each with its own on-call. The platform team runs heartwatch and answers
# for whatever is neither the data team's nor the web team's.
# docs/reference/deployment.md sets up the proxy that signs people in.

data_dir: /var/lib/heartwatch
external_url: https://heartwatch.example.org

sign_in:
  secret: "${PROXY_SECRET}"
  contact: platform@example.org
  grants:
    - {group: platform, role: admin}
    - {group: data, role: responder, tenant: data}
    - {group: data-leads, role: admin, tenant: data}
    - {group: web, role: admin, tenant: web}
    - {user: "*@example.org", role: read}

# Machines do not sign in.
tokens:
  - {token: "${FLEET_TOKEN}", role: ingest}
  - {token: "${PROMETHEUS_TOKEN}", role: read}

calendars:
  holidays:
    dates: [2027-01-01, 2027-03-26, 2027-03-29, 2027-05-06, 2027-05-17]
    timezone: Europe/Berlin
  # The web team keeps its rota in a shared calendar. An event's title is web-1 or web-2.
  web-rota: {url: "${WEB_ROTA_URL}"}

hours:
  office:
    days: [mon, tue, wed, thu, fri]
    from: "09:00"
    until: "18:00"
    timezone: Europe/Berlin
    except: [holidays]

rotations:
  platform:
    members: [platform-1, platform-2, platform-3]
    every: 1w
    from: "2027-01-04 09:00"
    timezone: Europe/Berlin
  data: {members: [data-1, data-2], every: 1w, from: "2027-01-06 12:00", timezone: Europe/Berlin}
  web: {members: [web-1, web-2], calendar: web-rota, timezone: Europe/Berlin}

escalations:
  # Whoever is on call, and after 15 minutes the next in turn.
  platform:
    - {after: 0s, notify: [platform-chat, platform]}
    - {after: 15m, notify: ["platform:next"], urgency: emergency}
  # A batch job can wait: no phone rings at night, at a weekend or on a holiday.
  data:
    - {after: 0s, notify: [data-chat]}
    - {after: 0s, notify: [data], during: office}
  # In office hours the chat has 10 minutes to answer. Outside them the phone rings at once.
  web:
    - {after: 0s, notify: [web-chat]}
    - {after: 0s, notify: [web], outside: office, urgency: emergency}
    - {after: 10m, notify: [web], during: office}

defaults:
  escalation: platform

tenants:
  data: {agents: ["data-*"], escalation: data}
  web: {agents: ["web-*"], escalation: web}

agents:
  # No run is owed on a holiday.
  - {id: data-settle, cron: "0 7 * * mon-fri", timezone: Europe/Berlin, grace: 30m, except: [holidays]}

# A chat for each team, and a phone for each person.
receivers:
  platform-chat: {type: slack, url: "${SLACK_PLATFORM_URL}"}
  data-chat: {type: slack, url: "${SLACK_DATA_URL}"}
  web-chat: {type: slack, url: "${SLACK_WEB_URL}"}
  platform-1: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_PLATFORM_1}"}
  platform-2: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_PLATFORM_2}"}
  platform-3: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_PLATFORM_3}"}
  data-1: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_DATA_1}"}
  data-2: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_DATA_2}"}
  web-1: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_WEB_1}"}
  web-2: {type: pushover, token: "${PUSHOVER_TOKEN}", user: "${PUSHOVER_WEB_2}"}
