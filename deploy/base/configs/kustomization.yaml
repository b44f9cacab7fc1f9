apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: statusguard
      app.kubernetes.io/component: configs
resources:
  - policy.yaml
patches:
  - path: routing.yaml
