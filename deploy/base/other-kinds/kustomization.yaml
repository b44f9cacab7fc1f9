apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: statusguard
      app.kubernetes.io/component: other-kinds
resources:
  - policy.yaml
  - access.yaml
patches:
  - path: routing.yaml
    target: {kind: ClusterAdmissionPolicy}
