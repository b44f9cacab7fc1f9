apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: canary}
spec:
  machineConfigSelector:
    matchExpressions:
      - {key: machineconfiguration.openshift.io/role, operator: In, values: [worker, canary]}
  nodeSelector: {matchLabels: {canary: ""}}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels: {canary: ""}
