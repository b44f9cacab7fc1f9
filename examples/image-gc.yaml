apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfig
metadata:
  name: image-gc
spec:
  machineConfigPoolSelector:
    matchLabels:
      pools.operator.machineconfiguration.openshift.io/worker: ""
  kubeletConfig:
    imageGCHighThresholdPercent: 75
