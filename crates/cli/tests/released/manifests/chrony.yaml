apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 60-chrony
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  config:
    ignition: {version: 3.4.0}
    storage:
      files:
        - path: /etc/chrony.conf
          mode: 0644
          contents: {source: "data:,pool%20time.example%20iburst%0A"}
