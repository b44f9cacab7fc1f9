# Sends controllers' writes to the webhook too. They get warnings and audit annotations; the
# enforceOnControllers setting would also deny them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterAdmissionPolicy}
    patch: |-
      - {op: test, path: /spec/matchConditions/1/name, value: not-a-controller}
      - {op: remove, path: /spec/matchConditions/1}
