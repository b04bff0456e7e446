apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}
  creationTimestamp: null
spec:
  replicas: ${REPLICAS:=3}

  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: MetalMachineTemplate
        name: "${CLUSTER_NAME}"
      deletion:
        # Storage is slow to detach.
        nodeDrainTimeoutSeconds: 600 # at most
  rollout:
    before:
      certificatesExpiryDays: 21
    strategy:
      type: RollingUpdate
  remediation:
    maxRetry: 3
    retryPeriodSeconds: 90
  machineNaming:
    template: 'cp-{{ .random }}'
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        # The auditors read this.
        - name: audit-log-path
          value: '-' # stdout
        - name: oidc-issuer-url
          value: ${ISSUER}
    initConfiguration:
      bootstrapTokens:
      - token: ${TOKEN}
        ttlSeconds: 86400
      timeouts:
        controlPlaneComponentHealthCheckSeconds: 1200
    joinConfiguration:
      nodeRegistration:
        taints: []
        kubeletExtraArgs:
        - name: node-ip
          value: '{{ ds.meta_data.local_ipv4 }}'
      timeouts:
        controlPlaneComponentHealthCheckSeconds: 1200
        tlsBootstrapSeconds: 60
