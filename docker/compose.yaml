# loopgate on PostgreSQL. docs/container.md has the steps.
name: loopgate

services:
  loopgate:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: loopgate
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      REPO_URL: ${REPO_URL:?the git URL of the repository to judge}
      OPERATOR_TOKEN: ${OPERATOR_TOKEN:?a secret of at least 16 characters}
      AGENT_TOKEN: ${AGENT_TOKEN:?another secret of at least 16 characters}
      # Read by the PostgreSQL client, so the password needs no escaping in the store's URL.
      PGPASSWORD: ${POSTGRES_PASSWORD:?a password for the database}
    ports:
      # Tokens travel in the clear, so other machines should come through a proxy with TLS.
      - 127.0.0.1:8787:8787
    volumes:
      - ./loopgate.yaml:/etc/loopgate/loopgate.yaml:ro
      - data:/var/lib/loopgate
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # bubblewrap needs these three. Remove them if no repository has tests and no witness runs a command.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    # The service drains for up to 20 seconds.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: loopgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database answers only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=loopgate]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  postgres:
