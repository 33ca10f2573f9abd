# The full shape on one machine. It needs a .env file: docs/deploy.md has the command that writes one.

services:
  hotboard:
    build: .
    env_file: .env # so that any HOTBOARD_ setting can go there
    environment:
      HOTBOARD_ADMIN_KEY: ${HOTBOARD_ADMIN_KEY:?set it in .env}
      HOTBOARD_DATABASE_URL: postgres://hotboard:${POSTGRES_PASSWORD:?set it in .env}@postgres/hotboard?sslmode=disable
      HOTBOARD_KAFKA_BROKERS: kafka:9092
      HOTBOARD_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    ports: ["${PUBLISH:-127.0.0.1:8080}:8080"]
    networks: [default, storage]
    depends_on:
      postgres: { condition: service_healthy }
      kafka: { condition: service_healthy }
      redis: { condition: service_started } # boards come from PostgreSQL while it is down
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s # requests in flight get 15
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: hotboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    networks: [storage]
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hotboard]
      interval: 5s
      start_period: 1m
    stop_grace_period: 1m
    restart: unless-stopped

  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      # With no second broker, only the disk keeps an accepted event through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: "1"
    volumes: ["kafka:/var/lib/kafka/data"]
    networks: [storage]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "localhost:9092", --list]
      interval: 20s # each check starts a JVM
      timeout: 20s
      start_period: 2m
    stop_grace_period: 1m
    restart: unless-stopped

  redis:
    image: redis:7
    # It holds nothing that PostgreSQL does not, so it keeps nothing on disk.
    command: [--requirepass, "${REDIS_PASSWORD:?set it in .env}", --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    tmpfs: [/data]
    networks: [storage]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
    restart: unless-stopped

networks:
  default: {}
  storage: { internal: true }

volumes:
  postgres: {}
  kafka: {}
