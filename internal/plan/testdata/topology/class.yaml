apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: base}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerClusterTemplate, name: network}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: plane}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachineTemplate, name: machine}
  workers:
    machineDeployments:
    - class: general
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: worker}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachineTemplate, name: machine}
    machinePools:
    - class: pooled
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: worker}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachinePoolTemplate, name: pool}
  variables:
  - {name: pods, required: true, schema: {openAPIV3Schema: {type: string}}}
  - {name: size, required: true, schema: {openAPIV3Schema: {type: string}}}
  patches:
  - name: workers
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: [general]}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration
        valueFrom:
          template: '{nodeRegistration: {kubeletExtraArgs: [{name: max-pods, value: "{{ .pods }}"}]}}'
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DockerMachineTemplate
        matchResources: {machineDeploymentClass: {names: [general]}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/customImage, valueFrom: {variable: size}}
