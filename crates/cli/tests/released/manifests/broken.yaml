apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
kind: MachineConfigPool
