receivers:
  chat: {type: discord, url_file: secret, mention: "<@&1> @here", burst: 1}
  dm: {type: slack, token_file: secret, channel: U1, mention: "@channel"}
  phone: {type: pushover, token: t, user: u, retry: 30s, expire: 1h}
  push: {type: ntfy, url: "http://127.0.0.1/topic"}
  hook: {type: webhook, url: "http://u:p@127.0.0.1/?k=v", headers: {X-Key: "${A}"}}
  alerts: {type: alertmanager, urls: ["http://127.0.0.1"]}
  issues: {type: github, repo: a/b, token: t}
escalations:
  standard:
    - {notify: [chat, alerts], repeat: 1m}
    - {after: 2m, notify: [phone, issues], urgency: emergency}
defaults: {escalation: standard, runbook_url: "http://127.0.0.1/{agent}"}
