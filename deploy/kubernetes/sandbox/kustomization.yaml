# Lets the workers run shipped bots, each in its sandbox. To use it, add `components: [../sandbox]`
# to the kustomization of celery or kuberay. The containers still have no capabilities.
#
# The runtime's seccomp filter denies new namespaces, and its AppArmor profile denies mounts. Linux
# mounts no new /proc while parts of the old one are hidden, and Unmasked needs `hostUsers: false`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment, name: plyworks-worker }
    patch: |
      - { op: add, path: /spec/template/spec/hostUsers, value: false }
      - op: add
        path: /spec/template/spec/containers/0/env
        value: [{ name: PLYWORKS_SHIPPED_CODE, value: sandbox }]
      - op: replace
        path: /spec/template/spec/containers/0/securityContext
        value:
          allowPrivilegeEscalation: false
          capabilities: { drop: [ALL] }
          seccompProfile: { type: Unconfined }
          appArmorProfile: { type: Unconfined }
          procMount: Unmasked
  - target: { kind: RayCluster, name: plyworks-ray }
    patch: |
      - { op: add, path: /spec/workerGroupSpecs/0/template/spec/hostUsers, value: false }
      - op: add
        path: /spec/workerGroupSpecs/0/template/spec/containers/0/env/-
        value: { name: PLYWORKS_SHIPPED_CODE, value: sandbox }
      - op: replace
        path: /spec/workerGroupSpecs/0/template/spec/containers/0/securityContext
        value:
          allowPrivilegeEscalation: false
          capabilities: { drop: [ALL] }
          seccompProfile: { type: Unconfined }
          appArmorProfile: { type: Unconfined }
          procMount: Unmasked
