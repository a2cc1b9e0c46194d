# docker/make-secrets && docker compose --file docker/compose.celery.yaml up --build --detach --wait
name: plyworks

x-plyworks: &plyworks
  image: plyworks:local
  pull_policy: never # It is built here, and no registry has it.
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis: { condition: service_healthy }
  secrets: [password]
  environment:
    PLYWORKS_REDIS_URL: redis://redis:6379
    PLYWORKS_PASSWORD_FILE: /run/secrets/password

x-health: &health { interval: 15s, timeout: 10s, retries: 3, start_period: 2m }

services:
  redis:
    image: redis:7.2
    restart: unless-stopped
    user: redis
    # The password comes on standard input, since every user can read a command line.
    command:
      - sh
      - -c
      - |
        umask 077
        exec redis-server - <<END
        requirepass "$$(cat /run/secrets/password)"
        appendonly yes
        appendfsync ${PLYWORKS_FSYNC:-always}
        # The default lets Plyworks relax that for the writes that it acknowledges to nobody.
        syslog-ident plyworks-${PLYWORKS_FSYNC:-acknowledged}
        save ""
        maxmemory-policy noeviction
        END
    working_dir: /data
    volumes: ["redis-data:/data"]
    secrets: [password]
    healthcheck:
      <<: *health
      interval: 3s
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /run/secrets/password) redis-cli ping | grep -q PONG']

  orchestrator:
    <<: *plyworks
    build: { context: .., dockerfile: docker/Dockerfile } # For all three services.
    command: [orchestrator, --backend, celery]
    healthcheck:
      <<: *health
      test: [CMD, plyworks, health, orchestrator]

  # One worker for each core. To share the machine, give this service `cpus`.
  worker:
    <<: *plyworks
    command: [worker, --backend, celery]
    healthcheck:
      <<: *health
      test: [CMD, plyworks, health, worker]

  serve:
    <<: *plyworks
    command: [serve, --host, 0.0.0.0, --port, "8000", --token-file, /run/secrets/token]
    secrets: [password, token]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import urllib.request as it; it.urlopen("http://127.0.0.1:8000/healthz")

volumes:
  redis-data:

secrets:
  password: { file: secrets/password }
  token: { file: secrets/token }
