apiVersion: v1
kind: ConfigMap
metadata:
  name: plyworks
data:
  PLYWORKS_REDIS_URL: redis://plyworks-redis:6379
  PLYWORKS_PASSWORD_FILE: /run/secrets/plyworks/password
