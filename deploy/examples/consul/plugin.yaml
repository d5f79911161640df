# Makes this folder a plugin of Helm 4: helm plugin install deploy/examples/consul
apiVersion: v1
type: postrenderer/v1
name: kms-issuer-consul
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/post-render
