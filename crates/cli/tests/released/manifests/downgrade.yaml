# Harmless by itself. Against cluster.yaml, it is a downgrade.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
spec:
  desiredUpdate:
    version: 4.17.20
    force: true
