apiVersion: v1
kind: Service
metadata:
  name: plyworks
spec:
  selector: { plyworks/part: serve }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plyworks-serve
spec:
  replicas: 1
  selector:
    matchLabels: { plyworks/part: serve }
  template:
    metadata:
      labels: { plyworks/part: serve }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: serve
          image: plyworks
          args: [serve, --host, 0.0.0.0, --port, "8000", --token-file, /run/secrets/plyworks/token]
          envFrom: [{ configMapRef: { name: plyworks } }]
          ports: [{ name: http, containerPort: 8000 }]
          readinessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          livenessProbe:
            { httpGet: { path: /livez, port: http }, initialDelaySeconds: 30, timeoutSeconds: 5 }
          resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: secrets, mountPath: /run/secrets/plyworks, readOnly: true }]
      volumes:
        - name: secrets
          secret: { secretName: plyworks }
