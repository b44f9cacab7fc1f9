mode: enforce
rules:
  pool-quorum: off
statusWriters:
  - &a {user: "b*"}
controllers: [*a]
