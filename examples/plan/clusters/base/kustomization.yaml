resources:
- control-plane.yaml
- workers.yaml
