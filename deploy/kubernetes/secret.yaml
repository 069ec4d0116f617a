# Fill in a copy, and keep it out of version control. heartwatch does not start with these blanks.
apiVersion: v1
kind: Secret
metadata:
  name: heartwatch
stringData:
  HEARTWATCH_ADMIN_TOKEN: ""
  HEARTWATCH_INGEST_TOKEN: ""
  HEARTWATCH_READ_TOKEN: ""
  HEARTWATCH_WATCHER_TOKEN: ""
  DISCORD_ADMIN_WEBHOOK_URL: ""
  PUSHOVER_TOKEN: ""
  PUSHOVER_USER: ""
