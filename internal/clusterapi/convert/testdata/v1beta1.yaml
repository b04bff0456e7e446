apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}
  creationTimestamp: null
spec:
  replicas: ${REPLICAS:=3}

  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: MetalMachineTemplate
      name: "${CLUSTER_NAME}"
    # Storage is slow to detach.
    nodeDrainTimeout: 10m0s # at most
  rolloutBefore:
    certificatesExpiryDays: 21
  rolloutStrategy:
    type: RollingUpdate
  remediationStrategy:
    maxRetry: 3
    retryPeriod: 1m30s
  machineNamingStrategy:
    template: 'cp-{{ .random }}'
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
          # The auditors read this.
          audit-log-path: '-' # stdout
          oidc-issuer-url: ${ISSUER}
        timeoutForControlPlane: 20m0s
    initConfiguration:
      bootstrapTokens:
      - token: ${TOKEN}
        ttl: 24h0m0s
    joinConfiguration:
      nodeRegistration:
        taints: []
        kubeletExtraArgs:
          node-ip: '{{ ds.meta_data.local_ipv4 }}'
      discovery:
        timeout: 1m0s
