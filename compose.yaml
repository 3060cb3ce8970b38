# POSTGRES_PASSWORD=… docker compose up
# The server's log has the link that makes the first administrator.
x-tp: &tp
  build: .
  restart: unless-stopped
  depends_on:
    postgres: {condition: service_healthy}
  environment:
    TRAPSTREET_DATABASE: postgres://tp@postgres/tp
    TRAPSTREET_BASE_URL: ${BASE_URL:-http://localhost:8080}
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}

services:
  server:
    <<: *tp
    command: serve --workers 0
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *tp
    command: worker
    deploy: {replicas: 2}
    mem_limit: 8g
    pids_limit: 2048
    # bubblewrap makes namespaces and mounts, which the default profiles forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tp]
      interval: 2s
      retries: 30

volumes:
  database:
