statusWriters:
  - group: auditors
    kinds:
      - KubeletConfig
      - ContainerRuntimeConfig
      - ImageDigestMirrorSet
      - ImageTagMirrorSet
      - ImageContentSourcePolicy
      - Image
