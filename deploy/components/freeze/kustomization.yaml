# Refuses a write that would reboot nodes, unless their pools are paused or the write is approved.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterAdmissionPolicy, name: statusguard-lookups}
    patch: |-
      - {op: add, path: /spec/settings/rules/change-reboots, value: deny}
