# OpenShift's kinds alone, enforcing.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base/server
  - ../base/openshift
  - ../base/configs
  - ../base/lookups
components:
  - ../components/module
