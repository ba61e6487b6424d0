# Notewell on one host. Put the secrets in .env first: see docs/deploy.md.
name: notewell

x-service: &service
  image: notewell:0.1.0
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  environment: &environment
    NOTEWELL_PLATFORM_KEY: ${NOTEWELL_PLATFORM_KEY:?make one with openssl rand -hex 32}
    NOTEWELL_DATABASE_URL: postgresql://notewell:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres:5432/notewell
    NOTEWELL_KAFKA_BROKERS: kafka:9092
    NOTEWELL_QDRANT_URL: http://qdrant:6333
    NOTEWELL_QDRANT_API_KEY: ${QDRANT_API_KEY:?make one with openssl rand -hex 32}
    NOTEWELL_RECALL_URL: http://recall:8420
  # Any other NOTEWELL_ setting, such as a language model or an SMTP server.
  env_file:
    - {path: notewell.env, required: false}
  depends_on:
    migrate: {condition: service_completed_successfully}
    qdrant: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8420/readyz', timeout=4)"]
    interval: 10s
    timeout: 5s
    start_period: 60s

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # Kafka relies on replicas for durability, and this broker has none.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "localhost:9092"]
      interval: 15s
      timeout: 15s
      start_period: 30s

  postgres:
    image: postgres:18.1
    restart: unless-stopped
    # A failing statement and its row would put users' text in the server's log.
    command: [postgres, -c, max_connections=200, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: notewell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, notewell]
      interval: 5s
      start_period: 30s

  qdrant:
    image: qdrant/qdrant:v1.16.3
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?make one with openssl rand -hex 32}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]
    healthcheck:
      # The image has no HTTP client.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/6333"]
      interval: 5s
      start_period: 30s

  migrate:
    image: notewell:0.1.0
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [migrate]
    environment: *environment
    env_file:
      - {path: notewell.env, required: false}
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}

  gateway:
    <<: *service
    command: [run, gateway]
    ports: ["${NOTEWELL_LISTEN:-127.0.0.1:8420}:8420"]
  extractor:
    <<: *service
    command: [run, extractor]
  privacy-filter:
    <<: *service
    command: [run, privacy-filter]
  writer:
    <<: *service
    command: [run, writer]
  recall:
    <<: *service
    command: [run, recall]
  reminder:
    <<: *service
    command: [run, reminder]

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./deploy/monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.2.0
    restart: unless-stopped
    # Checked here rather than by Compose, which would ask for the password even without this profile.
    entrypoint: [sh, -c, ': "$${GF_SECURITY_ADMIN_PASSWORD:?set GRAFANA_PASSWORD}"; exec /run.sh']
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./deploy/monitoring/grafana/datasource.yml:/etc/grafana/provisioning/datasources/notewell.yml:ro
      - ./deploy/monitoring/grafana/provider.yml:/etc/grafana/provisioning/dashboards/notewell.yml:ro
      - ./deploy/monitoring/grafana/dashboard.json:/etc/grafana/dashboards/notewell.json:ro
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]

volumes: {kafka: {}, postgres: {}, qdrant: {}, prometheus: {}}
