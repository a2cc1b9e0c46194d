# docker/make-secrets && docker compose --file docker/compose.ray.yaml up --build --detach --wait
name: plyworks

services:
  redis:
    extends: { file: compose.celery.yaml, service: redis }

  # It runs Ray's head, and each worker service runs a node that joins it.
  orchestrator:
    extends: { file: compose.celery.yaml, service: orchestrator }
    command: [orchestrator, --backend, ray]
    shm_size: 256m

  worker:
    extends: { file: compose.celery.yaml, service: worker }
    command: [worker, --backend, ray]
    shm_size: 256m

  serve:
    extends: { file: compose.celery.yaml, service: serve }

volumes:
  redis-data:

secrets:
  password: { file: secrets/password }
  token: { file: secrets/token }
