# Cluster API refuses a repeated name. The last audit-log-maxage wins, but both feature gates count.
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: prod
spec:
  version: v1.34.3
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: VSphereMachineTemplate
        name: prod
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
          - name: audit-log-maxage
            value: "7"
          - name: feature-gates
            value: APIResponseCompression=false
          - name: audit-log-maxage
            value: "30"
          - name: feature-gates
            value: ImageVolume=true
