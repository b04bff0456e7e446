apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop}
spec:
  topology:
    classRef: {name: base}
    version: v1.33.2
    controlPlane: {replicas: 3}
    workers:
      machineDeployments: [{class: general, name: web, replicas: 2}]
      machinePools: [{class: pooled, name: spot, replicas: 1}]
    variables:
    - {name: pods, value: "110"}
    - {name: size, value: small}
