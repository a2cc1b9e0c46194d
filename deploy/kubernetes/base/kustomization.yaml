# What both back ends share. It needs the secret `plyworks`, with the keys `password` and `token`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [settings.yaml, redis.yaml, orchestrator.yaml, serve.yaml, network-policy.yaml]
