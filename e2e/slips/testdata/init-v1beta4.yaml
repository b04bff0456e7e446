apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens:
- token: abcdef.0123456789abcdef
  ttl: 24h
  usages: [signing, authentication]
  groups: ["system:bootstrappers:kubeadm:default-node-token"]
localAPIEndpoint:
  advertiseAddress: 192.0.2.1
  bindPort: 6443
certificateKey: 00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff
nodeRegistration:
  name: first
  criSocket: unix:///run/containerd/containerd.sock
  taints:
  - key: example.com/dedicated
    effect: NoSchedule
  kubeletExtraArgs:
  - name: node-ip
    value: 192.0.2.1
  imagePullPolicy: IfNotPresent
  imagePullSerial: true
skipPhases: [addon/kube-proxy]
timeouts:
  controlPlaneComponentHealthCheck: 4m
patches:
  directory: /etc/kubernetes/patches
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
clusterName: orchard
controlPlaneEndpoint: api.example.com:6443
networking:
  podSubnet: 10.244.0.0/16
  serviceSubnet: 10.96.0.0/12
  dnsDomain: cluster.local
imageRepository: registry.example.com/kubernetes
etcd:
  local:
    dataDir: /var/lib/etcd
    serverCertSANs: [etcd.example.com]
apiServer:
  certSANs: [api.example.com]
  extraArgs:
  - name: event-ttl
    value: 2h
  extraVolumes:
  - name: logs
    hostPath: /var/log/kubernetes
    mountPath: /var/log/kubernetes
    readOnly: false
    pathType: DirectoryOrCreate
scheduler:
  extraEnvs:
  - name: GOGC
    value: "50"
certificatesDir: /etc/kubernetes/pki
dns:
  disabled: false
encryptionAlgorithm: ECDSA-P256
certificateValidityPeriod: 8760h
featureGates:
  RootlessControlPlane: false
