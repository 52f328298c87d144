# Postgres, the console and two workers on one machine. See docs/deployment.md.
name: spile

x-spile: &spile
  image: ${SPILE_IMAGE:-spile}
  # The image is your own build, never one of the same name from a registry.
  pull_policy: never
  environment:
    SPILE_DATABASE_URL: postgres://spile:${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}@postgres/spile
    SPILE_MASTER_KEY: ${SPILE_MASTER_KEY:?make one with openssl rand -base64 32}
    SPILE_ADMIN_TOKEN: ${SPILE_ADMIN_TOKEN:?make one with openssl rand -hex 24}
  volumes: [data:/var/lib/spile]
  tmpfs: [/tmp]
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    postgres: {condition: service_healthy}

services:
  web:
    <<: *spile
    command: [serve, --role=web]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *spile
    command: [serve, --role=worker]
    deploy: {replicas: 2}

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: spile
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=spile]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
