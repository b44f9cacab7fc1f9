# Silently dropped writes to built-in kinds. It starts in warn mode.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base/server
  - ../base/other-kinds
components:
  - ../components/module
