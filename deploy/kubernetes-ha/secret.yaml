# Fill in a copy, and keep it out of version control.
apiVersion: v1
kind: Secret
metadata:
  name: heartwatch-database
stringData:
  url: postgresql://heartwatch:PASSWORD@postgres/heartwatch
