# Consul's chart has each client agent sign its own certificate with the CA's key, and has no value
# to stop that. This strategic merge patch mounts the issued certificate instead, and reloads it as
# server-patch.yaml does.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: consul-client
  namespace: consul
spec:
  template:
    spec:
      initContainers:
        - name: client-tls-init
          $patch: delete
      # Lets the sidecar signal the agent. Both run as the pod's user.
      shareProcessNamespace: true
      containers:
        - name: consul # named so that it stays first
        - name: reload-certificates
          image: busybox:1.37
          command: [sh, /consul/reload/reload.sh]
          volumeMounts:
            - {name: reload-certificates, mountPath: /consul/reload}
            - {name: consul-ca-cert, mountPath: /consul/tls/ca, readOnly: true}
            - {name: consul-client-cert, mountPath: /consul/tls/client, readOnly: true}
          resources:
            requests: {cpu: 1m, memory: 8Mi}
            limits: {memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: reload-certificates
          configMap:
            name: consul-reload-certificates
        - name: consul-ca-key
          $patch: delete
        - name: consul-client-cert
          emptyDir: null
          secret:
            secretName: consul-client-tls
