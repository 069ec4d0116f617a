x-job: &job {cron: "30 2 * * *", timezone: Oslo, grace: "${A}m", early: 10s}
defaults: {threshold: 10m, archive_after: 1h, labels: {team: data}, hint: "see `logs {agent}`"}
agents:
  - {match: ["a*", "?[0-9]"], kind: scale-to-zero, max_success_age: off}
  - {<<: *job, id: a, key_file: secret, stop_command: [stop, "{agent}"], stop_on: [failed]}
maintenance: [{match: "*", cron: "@daily", duration: 5m}]
receivers: {files: {type: directory, path: tickets}}
