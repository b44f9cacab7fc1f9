# Lets policy-server see whether a CRD has /status, and which defaults it declares.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: statusguard-other-kinds
rules:
  - apiGroups: ["apiextensions.k8s.io"]
    resources: ["customresourcedefinitions"]
    verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: statusguard-other-kinds
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: statusguard-other-kinds
subjects:
  - kind: ServiceAccount
    name: statusguard
    namespace: kubewarden
