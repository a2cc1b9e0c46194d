apiVersion: apps/v1
kind: Deployment
metadata:
  name: plyworks-orchestrator
spec:
  replicas: 2 # One leads, and one stands by.
  selector:
    matchLabels: { plyworks/part: orchestrator }
  template:
    metadata:
      labels: { plyworks/part: orchestrator }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: orchestrator
          image: plyworks
          args: [orchestrator, --backend, celery]
          envFrom: [{ configMapRef: { name: plyworks } }]
          # No liveness probe: the command starts its own processes again, and waits for Redis.
          readinessProbe:
            exec: { command: [plyworks, health, orchestrator] }
            periodSeconds: 15
            timeoutSeconds: 10
          resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/plyworks, readOnly: true }]
      volumes:
        - name: secrets
          secret: { secretName: plyworks, items: [{ key: password, path: password }] }
