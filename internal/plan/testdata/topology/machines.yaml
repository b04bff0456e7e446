apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DockerMachineTemplate
metadata: {name: machine}
spec:
  template:
    spec:
      bootstrapTimeout: 5m
