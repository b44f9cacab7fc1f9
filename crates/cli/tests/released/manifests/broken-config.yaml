apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 60-relative
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  config:
    ignition: {version: 3.2.0}
    storage:
      files: [{path: etc/motd, contents: {source: "data:,Hello"}}]
