apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  anonymous:
    enabled: false
  webhook:
    cacheTTL: 2m
authorization:
  mode: Webhook
cgroupDriver: systemd
clusterDNS: [10.96.0.10]
port: 10250
healthzPort: 10248
maxPods: 110
serializeImagePulls: false
maxParallelImagePulls: 3
imageGCHighThresholdPercent: 85
imageGCLowThresholdPercent: 80
evictionHard:
  memory.available: 200Mi
  nodefs.available: 10%
kubeReserved:
  cpu: 100m
enforceNodeAllocatable: [pods]
hairpinMode: hairpin-veth
topologyManagerPolicy: best-effort
shutdownGracePeriod: 30s
shutdownGracePeriodCriticalPods: 10s
containerLogMaxFiles: 5
tlsMinVersion: VersionTLS12
tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]
registerWithTaints:
- key: example.com/dedicated
  effect: NoSchedule
memorySwap:
  swapBehavior: NoSwap
logging:
  format: text
  verbosity: 0
featureGates:
  MemoryQoS: false
