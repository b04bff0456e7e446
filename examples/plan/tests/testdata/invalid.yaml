# Broken on purpose, like the fixtures in many repositories.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
apiServer:
  extraArgs:
    profiling: "false"
