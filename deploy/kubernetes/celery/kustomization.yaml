apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, worker.yaml]
images:
  # Where you have pushed the image of docker/Dockerfile.
  - { name: plyworks, newName: registry.example.com/plyworks, newTag: 0.1.0 }
