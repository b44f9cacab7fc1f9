apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: statusguard
      app.kubernetes.io/component: openshift
resources:
  - policy.yaml
  - audit-scanner.yaml
patches:
  - path: routing.yaml
