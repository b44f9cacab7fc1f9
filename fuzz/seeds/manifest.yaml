apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPoolList
items:
- metadata: &m {name: master, uid: a, resourceVersion: "1"}
  spec: &s
    maxUnavailable: !!int "0x2"
    nodeSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}
- metadata: {<<: *m, name: arbiter}
  spec:
    <<: [*s]
    note: |
      {{ text }}
