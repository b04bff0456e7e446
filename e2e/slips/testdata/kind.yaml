apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
name: orchard
networking:
  ipFamily: ipv4
  apiServerAddress: 127.0.0.1
  apiServerPort: 6443
  podSubnet: 10.244.0.0/16
  serviceSubnet: 10.96.0.0/16
  disableDefaultCNI: true
  kubeProxyMode: nftables
  dnsSearch: [example.com]
featureGates:
  MemoryQoS: true
runtimeConfig:
  api/alpha: "false"
nodes:
- role: control-plane
  image: kindest/node:v1.34.3
  labels:
    tier: edge
  extraMounts:
  - hostPath: /srv/data
    containerPath: /data
    readOnly: true
    selinuxRelabel: false
    propagation: HostToContainer
  extraPortMappings:
  - containerPort: 80
    hostPort: 8080
    listenAddress: 127.0.0.1
    protocol: TCP
  kubeadmConfigPatches:
  - |
    kind: InitConfiguration
    nodeRegistration:
      kubeletExtraArgs:
        max-pods: "64"
- role: worker
  image: kindest/node:v1.34.3
containerdConfigPatches:
- |
  [plugins."io.containerd.grpc.v1.cri".containerd]
    discard_unpacked_layers = false
