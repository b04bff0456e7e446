apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken:
    apiServerEndpoint: api.example.com:6443
    token: abcdef.0123456789abcdef
    caCertHashes: ["sha256:00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"]
  tlsBootstrapToken: abcdef.0123456789abcdef
caCertPath: /etc/kubernetes/pki/ca.crt
controlPlane:
  localAPIEndpoint:
    advertiseAddress: 192.0.2.2
    bindPort: 6443
  certificateKey: 00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff
nodeRegistration:
  name: second
  ignorePreflightErrors: [NumCPU]
