listen: localhost:10042
external_url: http://127.0.0.1/
spool_dirs: [spool]
max_agents: 10
self: {interval: 1s, ping_url_file: secret}
receivers: {sink: {type: pagerduty, routing_key: k}}
tenants: {acme: {agents: ["a*"], notify: [sink]}}
tokens:
  - {token_file: secret, role: read, tenant: acme}
