# Redis and Ray admit only this cluster's own pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: plyworks
spec:
  podSelector:
    matchExpressions:
      - { key: plyworks/part, operator: In, values: [redis, orchestrator, worker, ray] }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: plyworks/part, operator: Exists }
