# heartwatch pages through Alertmanager. Prometheus watches heartwatch, and Grafana shows both.
# Put the variables below in .env beside this file, and run: docker compose up --build --detach
name: heartwatch

services:
  heartwatch:
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    pids_limit: 4096 # Each open connection has a thread.
    environment:
      HEARTWATCH_ADMIN_TOKEN: ${HEARTWATCH_ADMIN_TOKEN:?}
      HEARTWATCH_INGEST_TOKEN: ${HEARTWATCH_INGEST_TOKEN:?}
      HEARTWATCH_READ_TOKEN: ${HEARTWATCH_READ_TOKEN:?}
    ports: ["127.0.0.1:10042:10042"]
    tmpfs: [/tmp]
    volumes:
      - ./heartwatch.yaml:/etc/heartwatch/heartwatch.yaml:ro
      - heartwatch:/var/lib/heartwatch

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [read_token]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../rules:/etc/prometheus/rules:ro
      - prometheus:/prometheus

  alertmanager:
    image: prom/alertmanager:v0.28.1
    restart: unless-stopped
    secrets: [slack_url]
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager

  grafana:
    image: grafana/grafana:13.2.3
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?}
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/heartwatch.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/heartwatch.yml:ro
      - ../../dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  read_token: {environment: HEARTWATCH_READ_TOKEN}
  slack_url: {environment: SLACK_WEBHOOK_URL}

volumes:
  alertmanager:
  grafana:
  heartwatch:
  prometheus:
