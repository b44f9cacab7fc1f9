# Both policies, enforcing.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - base/server
  - base/openshift
  - base/kubevirt
components:
  - components/module
