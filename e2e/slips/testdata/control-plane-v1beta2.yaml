apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: orchard, namespace: default}
spec:
  replicas: 3
  version: v1.34.3
  machineTemplate:
    metadata:
      labels:
        tier: control
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DockerMachineTemplate
        name: orchard
      deletion:
        nodeDrainTimeoutSeconds: 300
      readinessGates:
      - conditionType: example.com/Ready
        polarity: Positive
  rollout:
    before:
      certificatesExpiryDays: 21
    after: "2030-01-31T00:00:00Z"
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxSurge: 1
  remediation:
    maxRetry: 2
  kubeadmConfigSpec:
    clusterConfiguration:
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
      scheduler:
        extraEnvs:
        - name: GOGC
          value: "50"
      etcd:
        local:
          dataDir: /var/lib/etcd
      dns:
        imageTag: v1.12.1
      imageRepository: registry.example.com/kubernetes
      certificateValidityPeriodDays: 365
      encryptionAlgorithm: RSA-4096
    initConfiguration:
      localAPIEndpoint:
        bindPort: 6443
      nodeRegistration:
        criSocket: unix:///run/containerd/containerd.sock
        imagePullPolicy: IfNotPresent
    joinConfiguration:
      nodeRegistration:
        criSocket: unix:///run/containerd/containerd.sock
    files:
    - path: /etc/motd
      owner: root:root
      permissions: "0644"
      content: Welcome
    preKubeadmCommands: [swapoff -a]
    format: cloud-config
    verbosity: 2
