apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: 192.0.2.1
nodeRegistration:
  kubeletExtraArgs:
    node-ip: 192.0.2.1
  criSocket: unix:///run/containerd/containerd.sock
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
etcd:
  external:
    endpoints: ["https://etcd.example.com:2379"]
    caFile: /etc/kubernetes/pki/etcd/ca.crt
    certFile: /etc/kubernetes/pki/etcd-client.crt
    keyFile: /etc/kubernetes/pki/etcd-client.key
apiServer:
  extraArgs:
    event-ttl: 2h
  timeoutForControlPlane: 4m
controllerManager:
  extraArgs:
    profiling: "false"
