namespace: prod
resources:
- ../base
patches:
- target:
    kind: MachineDeployment
  patch: |
    - {op: replace, path: /spec/replicas, value: 12}
