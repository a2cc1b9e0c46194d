apiVersion: apps/v1
kind: Deployment
metadata:
  name: plyworks-orchestrator
spec:
  template:
    spec:
      containers:
        - name: orchestrator
          args: [orchestrator, --backend, ray, --ray-address, "plyworks-ray-head-svc:6379"]
          env:
            - { name: RAY_AUTH_MODE, value: token }
            - name: RAY_AUTH_TOKEN
              valueFrom: { secretKeyRef: { name: plyworks, key: ray-token } }
          volumeMounts: [{ name: shared-memory, mountPath: /dev/shm }]
      volumes:
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 256Mi }
