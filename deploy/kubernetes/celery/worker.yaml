# A pod runs one worker for each core of its CPU limit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plyworks-worker
spec:
  replicas: 2
  selector:
    matchLabels: { plyworks/part: worker }
  template:
    metadata:
      labels: { plyworks/part: worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: worker
          image: plyworks
          args: [worker, --backend, celery]
          envFrom: [{ configMapRef: { name: plyworks } }]
          # No liveness probe: the command starts its own processes again, and waits for Redis.
          readinessProbe:
            exec: { command: [plyworks, health, worker] }
            periodSeconds: 15
            timeoutSeconds: 10
          resources: { requests: { cpu: "2", memory: 1Gi }, limits: { cpu: "2", memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/plyworks, readOnly: true }]
      volumes:
        - name: secrets
          secret: { secretName: plyworks, items: [{ key: password, path: password }] }
