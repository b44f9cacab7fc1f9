# The policies for OpenShift and KubeVirt, enforcing, with every reboot held for approval.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base/server
  - ../../base/openshift
  - ../../base/configs
  - ../../base/lookups
  - ../../base/kubevirt
components:
  - ../../components/module
  - ../../components/freeze
