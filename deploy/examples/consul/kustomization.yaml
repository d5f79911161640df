# What Consul's chart 0.49 has no values for. post-render puts Helm's output in rendered.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [rendered.yaml]
patches:
  - path: server-patch.yaml
    target: {kind: StatefulSet, labelSelector: component=server}
  - path: client-patch.yaml
    target: {kind: DaemonSet, labelSelector: component=client}
  - path: probe-patch.yaml
    target: {kind: StatefulSet|DaemonSet, labelSelector: "component in (server, client)"}

  # Each component that calls its node's agent. The agents share a certificate, which has their
  # name and no node's address.
  - target:
      kind: Deployment
      labelSelector: >-
        component in (connect-injector, controller, sync-catalog, client-snapshot-agent,
        mesh-gateway, ingress-gateway, terminating-gateway, api-gateway-controller)
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        template:
          metadata:
            annotations:
              consul.cert-manager.skyscanner.net/issuer: consul-agents
              consul.cert-manager.skyscanner.net/server-name: client.dc1.consul
  # So does the pod of helm test.
  - target: {kind: Pod}
    patch: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: any
        annotations:
          consul.cert-manager.skyscanner.net/issuer: consul-agents
          consul.cert-manager.skyscanner.net/server-name: client.dc1.consul
