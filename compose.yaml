x-patchwarden: &patchwarden
  build: .
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --appendfsync, always]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
    volumes: [jobs:/data]

  # Add the same --allow-repo flags to both commands.
  api:
    <<: *patchwarden
    command: [serve, --host, 0.0.0.0, --redis, "redis://redis"]
    environment:
      PATCHWARDEN_TOKEN: ${PATCHWARDEN_TOKEN:?Make one with openssl rand -hex 32}
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *patchwarden
    command: [worker, --redis, "redis://redis"]
    deploy:
      replicas: 2
    # bubblewrap needs user namespaces, and a /proc of its own.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    # The workers share their signing key, and nothing else.
    volumes: [/home/node, keys:/home/node/.local/state/patchwarden/keys]

volumes:
  jobs:
  keys:
