apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: orchard-workers, namespace: default}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: max-pods
            value: "64"
          taints:
          - key: example.com/dedicated
            effect: NoSchedule
        timeouts:
          tlsBootstrapSeconds: 300
        skipPhases: [preflight]
      files:
      - path: /etc/example/token
        contentFrom:
          secret:
            name: example
            key: token
      diskSetup:
        partitions:
        - device: /dev/sdb
          layout: true
          tableType: gpt
        filesystems:
        - device: /dev/sdb1
          filesystem: ext4
          label: data
      mounts:
      - [LABEL=data, /data]
      users:
      - name: admin
        sshAuthorizedKeys: [ssh-ed25519 AAAA admin]
        lockPassword: true
      ntp:
        enabled: true
        servers: [time.example.com]
      bootCommands: [echo booting]
