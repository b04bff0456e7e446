apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: meadow, namespace: default}
spec:
  replicas: 3
  version: v1.34.3
  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: DockerMachineTemplate
      name: meadow
    nodeDrainTimeout: 5m
  rolloutStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
          event-ttl: 2h
        timeoutForControlPlane: 4m
        certSANs: [api.example.com]
      networking:
        dnsDomain: cluster.local
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
          max-pods: "64"
        ignorePreflightErrors: [NumCPU]
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
          max-pods: "64"
    files:
    - path: /etc/motd
      encoding: base64
      content: V2VsY29tZQ==
    postKubeadmCommands: [touch /run/done]
