apiVersion: policies.kubewarden.io/v1
kind: PolicyServer
metadata:
  name: statusguard
spec:
  # Use the image that your Kubewarden's default PolicyServer has.
  image: ghcr.io/kubewarden/adm-controller/policy-server:v1.36.0-beta.1
  serviceAccountName: statusguard
  # An upgrade drains these pods' nodes too, and nothing here may block that. A disruption budget
  # would refuse every eviction once a pod is unready, as it is when it cannot pull the module. The
  # anti-affinity is only preferred, so both pods can share a node.
  replicas: 2
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                app.kubernetes.io/instance: policy-server-statusguard
  env:
    # An evaluation timeout is a denial. With this above the policies' timeoutSeconds, the API
    # server gives up first, and lets the write through.
    - name: KUBEWARDEN_POLICY_TIMEOUT
      value: "10"
  requests:
    cpu: 50m
    memory: 128Mi
