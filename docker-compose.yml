# See docs/deployment.md. Settings come from a file named .env beside this one.
name: emberwatch

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates, as the default does not

x-emberwatch: &emberwatch
  <<: *service
  build:
    context: .
    args:
      EXTRAS: ${EMBERWATCH_EXTRAS-[train]}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"] # with EMBERWATCH_S3_URL in .env, only copies and working files
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: ${EMBERWATCH_REMOTE_DATABASE:-postgres://emberwatch@postgres/emberwatch}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?put one in .env}
    REDIS_URL: ${EMBERWATCH_REMOTE_REDIS:-redis://redis:6379/0}
    EMBERWATCH_PUBLIC_URL: https://${EMBERWATCH_DOMAIN:-localhost}
    EMBERWATCH_LOG_JSON: "true"
    EMBERWATCH_LOG_UPLOADS: "true"
    FORWARDED_ALLOW_IPS: "*" # web publishes no port, so requests come only through the proxy
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 2m

x-trainer: &trainer
  <<: *emberwatch
  command: [trainer]
  shm_size: 2gb # torch's data loaders pass batches through it
  healthcheck:
    <<: *check
    test: [CMD, emberwatch, alive, trainer]

services:
  postgres:
    <<: *service
    image: postgres:15
    command: [postgres, -c, max_connections=200] # each process may take 16
    environment:
      POSTGRES_USER: emberwatch
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that sets up a new database answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, emberwatch]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""] # it carries only hints
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *emberwatch
    command: [migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *emberwatch
    command: [web, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/livez', trust_env=False).raise_for_status()"]

  worker:
    <<: *emberwatch
    command: [worker]
    stop_grace_period: 40s # a file may take 30
    healthcheck:
      <<: *check
      test: [CMD, emberwatch, alive, worker]

  scheduler:
    <<: *emberwatch
    command: [scheduler]
    healthcheck:
      <<: *check
      test: [CMD, emberwatch, alive, scheduler]

  streams:
    <<: *emberwatch
    command: [streams]

  trainer: *trainer

  trainer-gpu:
    <<: *trainer
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${EMBERWATCH_DOMAIN:-localhost}
      TLS: ${EMBERWATCH_TLS:-internal}
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2019/config/"]
      interval: 30s

volumes:
  data:
  postgres:
  certificates:
