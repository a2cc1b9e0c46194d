apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, worker.yaml]
images:
  # Where you have pushed the image of docker/Dockerfile. Give each release a tag of its own.
  - { name: plyworks, newName: registry.example.com/plyworks, newTag: your-tag }
