# The whole system on one host: docker compose -f deploy/compose.yaml up -d --build
name: smsift

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # Rotates, unlike the default.

x-smsift: &smsift
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    SMSIFT_CONFIG: /etc/smsift/smsift.toml
  # A folder, not a file, so that a policy saved by renaming is still seen.
  volumes: ["./settings:/etc/smsift:ro"]
  depends_on:
    topics:
      condition: service_completed_successfully

services:
  kafka:
    <<: *service
    image: apache/kafka:4.1.1
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:19093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:19093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # The defaults ask for three brokers, and no transaction could begin.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 90s

  topics:
    <<: *smsift
    command: [topics, create]
    restart: "no"
    depends_on:
      kafka:
        condition: service_healthy

  worker:
    <<: *smsift
    command: [worker]
    deploy:
      replicas: 2
    # A worker gives Kafka 20 s to take its last commit.
    stop_grace_period: 30s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        # Not urllib, which would ask a proxy that the environment names.
        - |
          import http.client, os, sys
          worker = http.client.HTTPConnection("127.0.0.1", int(os.environ["SMSIFT_METRICS_PORT"]))
          worker.request("GET", "/readyz")
          reply = worker.getresponse()
          sys.exit(0 if reply.status == 200 else reply.read().decode())
      interval: 10s
      timeout: 5s
      start_period: 60s

  retrain:
    <<: *smsift
    entrypoint: [sh, -c]
    command: ["while :; do timeout 50m smsift retrain; sleep 1h; done"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    <<: *service
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # There is no account, so no password to leave unchanged. Visitors can only look.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/smsift.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/smsift.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/smsift.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/smsift.json:ro

volumes:
  kafka:
  prometheus:
