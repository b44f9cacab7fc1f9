lookups: true
otherKinds:
  - {group: "*", kind: "*"}
  - {group: example.com, kind: Widget, statusSubresource: true}
controllers:
  - {user: "system:serviceaccount:demo:*", kinds: [Widget, MachineConfig, Node]}
