# Lets Kubewarden's audit scanner read the objects that it checks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: statusguard-kubevirt-reader
rules:
  - apiGroups: ["kubevirt.io"]
    resources:
      - kubevirts
      - virtualmachines
      - virtualmachineinstancereplicasets
      - virtualmachineinstancemigrations
      - virtualmachineinstances
    verbs: ["get", "list", "watch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: statusguard-kubevirt-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: statusguard-kubevirt-reader
subjects:
  # The account and the namespace of a default Kubewarden installation.
  - kind: ServiceAccount
    name: audit-scanner
    namespace: kubewarden
