# Needs KEDA, which makes a HorizontalPodAutoscaler of it. Apply it beside ../celery.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: plyworks
spec:
  secretTargetRef: [{ parameter: token, name: plyworks, key: token }]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: plyworks-worker
spec:
  scaleTargetRef: { name: plyworks-worker }
  minReplicaCount: 1 # With 0, the first job after a pause waits for a pod.
  maxReplicaCount: 100
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: { stabilizationWindowSeconds: 30 } # A burst of small jobs is over by then.
        scaleDown: { stabilizationWindowSeconds: 300 }
  triggers:
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: http://plyworks.default.svc:8000/api/cluster # Name your own namespace.
        valueLocation: wanted_workers
        targetValue: "2" # Workers in a pod: its CPU limit.
        authMode: bearer
      authenticationRef: { name: plyworks }
