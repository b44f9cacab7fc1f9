# The policy for other kinds, on every API group. OpenShift reports such a webhook as an error.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../other-kinds
patches:
  - target: {kind: ClusterAdmissionPolicy}
    patch: |-
      - {op: replace, path: /spec/rules/0/apiGroups, value: ["*"]}
      - {op: replace, path: /spec/rules/1/apiGroups, value: ["*"]}
