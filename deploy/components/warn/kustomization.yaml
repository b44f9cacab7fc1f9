# Denies nothing. Kubewarden's own monitor mode would hide the messages.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterAdmissionPolicy}
    patch: |-
      - {op: add, path: /spec/settings/mode, value: warn}
      - {op: add, path: /metadata/labels/statusguard~1mode, value: warn}
