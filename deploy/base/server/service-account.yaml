# It may read only what the roles beside each policy grant it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: statusguard
  namespace: kubewarden
