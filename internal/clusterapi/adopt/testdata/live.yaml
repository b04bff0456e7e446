apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: worker
  namespace: fleet
  resourceVersion: "41"
  managedFields:
  - apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:format: {}
        f:joinConfiguration:
          f:nodeRegistration:
            f:kubeletExtraArgs:
              .: {}
              k:{"name":"node-ip","value":"<secret>"}:
                .: {}
                f:name: {}
                f:value: {}
    manager: helm
    operation: Update
    time: "2026-01-02T03:04:05Z"
  - apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:joinConfiguration:
          f:nodeRegistration:
            f:kubeletExtraArgs:
              f:node-ip: {}
    manager: tuner
    operation: Apply
  - apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:dataSecretName: {}
    manager: manager
    operation: Update
    subresource: status
spec:
  format: ignition
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-ip
        value: <secret>
      - name: v
        value: "2"
