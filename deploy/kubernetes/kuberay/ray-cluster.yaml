# Ray's nodes run Plyworks's own image, so that all have the same Plyworks, Ray and Python.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: plyworks-ray
spec:
  rayVersion: "2.61.0"
  enableInTreeAutoscaling: true # The orchestrator tells it the demand.
  autoscalerOptions:
    idleTimeoutSeconds: 300
    env:
      - { name: RAY_AUTH_MODE, value: token }
      - name: RAY_AUTH_TOKEN
        valueFrom: { secretKeyRef: { name: plyworks, key: ray-token } }
  headGroupSpec:
    rayStartParams:
      { num-cpus: "0", include-dashboard: "false", object-store-memory: "100000000" }
    template:
      metadata:
        labels: { plyworks/part: ray }
      spec:
        automountServiceAccountToken: true # For the autoscaler, which runs in this pod.
        enableServiceLinks: false
        securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
        containers:
          - name: ray
            image: plyworks
            env:
              - { name: RAY_USAGE_STATS_ENABLED, value: "0" }
              - { name: RAY_AUTH_MODE, value: token }
              - name: RAY_AUTH_TOKEN
                valueFrom: { secretKeyRef: { name: plyworks, key: ray-token } }
            # KubeRay's own probes ask an HTTP server that only `ray[default]` has.
            readinessProbe: { tcpSocket: { port: 6379 } }
            livenessProbe: { tcpSocket: { port: 6379 }, initialDelaySeconds: 60 }
            resources: { requests: { cpu: 500m, memory: 2Gi }, limits: { memory: 2Gi } }
            securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 1
      maxReplicas: 100
      # Each core of a pod's CPU limit is one worker.
      rayStartParams: { node-manager-port: "6380", object-store-memory: "100000000" }
      template:
        metadata:
          labels: { plyworks/part: ray }
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
          containers:
            - name: ray
              image: plyworks
              env:
                - { name: RAY_USAGE_STATS_ENABLED, value: "0" }
                - { name: RAY_AUTH_MODE, value: token }
                - name: RAY_AUTH_TOKEN
                  valueFrom: { secretKeyRef: { name: plyworks, key: ray-token } }
              readinessProbe: { tcpSocket: { port: 6380 } }
              livenessProbe: { tcpSocket: { port: 6380 }, initialDelaySeconds: 60 }
              resources: { requests: { cpu: "2", memory: 2Gi }, limits: { cpu: "2", memory: 2Gi } }
              securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
