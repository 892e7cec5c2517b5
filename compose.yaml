# PostgreSQL, two gates and the inbox. See docs/operations.md.
name: remit

x-remit: &remit
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
  # A folder, since a mounted file does not follow an editor's rename.
  volumes: ["${REMIT_POLICY_DIR:?Set it to the folder that holds policy.json}:/policy:ro"]

x-state: &state
  REMIT_POLICY: /policy/policy.json
  REMIT_STATE: postgres://remit@postgres/remit
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set a database password}

x-gate: &gate
  <<: *remit
  command: [serve, --host, 0.0.0.0, --allow-host, gate-1, --allow-host, gate-2]
  environment:
    <<: *state
    REMIT_TOKEN: ${REMIT_TOKEN:?Set a service token of at least 16 characters}
    REMIT_WEBHOOK_URL: ${REMIT_WEBHOOK_URL:-}
    REMIT_WEBHOOK_SECRET: ${REMIT_WEBHOOK_SECRET:-}

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: remit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set a database password}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, remit]
      interval: 2s
      retries: 30

  gate-1:
    <<: *gate
    ports: ["127.0.0.1:8787:8787"]

  gate-2:
    <<: *gate
    ports: ["127.0.0.1:8786:8787"]

  inbox:
    <<: *remit
    command: [inbox, --host, 0.0.0.0]
    environment: *state
    ports: ["127.0.0.1:8788:8788"]

volumes:
  database:
