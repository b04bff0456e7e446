apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: shop
spec:
  topology:
    classRef: {name: standard}
    version: v1.34.3
    controlPlane: {replicas: 3}
    variables:
      - name: tlsMinVersion
        value: VersionTLS13
