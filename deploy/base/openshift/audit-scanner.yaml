# Lets Kubewarden's audit scanner read the objects that it checks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: statusguard-openshift-reader
rules:
  - apiGroups: ["machineconfiguration.openshift.io"]
    resources: ["machineconfigpools"]
    verbs: ["get", "list", "watch"]
  - apiGroups: ["config.openshift.io"]
    resources: ["clusterversions", "clusteroperators"]
    verbs: ["get", "list", "watch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: statusguard-openshift-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: statusguard-openshift-reader
subjects:
  # The account and the namespace of a default Kubewarden installation.
  - kind: ServiceAccount
    name: audit-scanner
    namespace: kubewarden
