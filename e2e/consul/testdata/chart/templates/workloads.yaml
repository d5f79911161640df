{{- range $role, $kind := dict "server" "StatefulSet" "client" "DaemonSet" }}
{{- $values := get $.Values $role }}
---
apiVersion: apps/v1
kind: {{ $kind }}
metadata:
  name: consul-{{ $role }}
  labels: {component: {{ $role }}}
  annotations: {extraConfig: {{ $values.extraConfig | default "{}" | quote }}}
spec:
  template:
    spec:
      {{- if eq $role "client" }}
      initContainers: [{name: client-tls-init, image: consul, command: ["false"]}]
      {{- end }}
      containers:
        - name: consul
          image: consul
          env:
            - {name: HOST_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: CONSUL_HTTP_ADDR, value: "https://$(HOST_IP):8501"}
            - {name: CONSUL_CACERT, value: /consul/tls/ca/tls.crt}
            {{- range $name, $value := $values.extraEnvironmentVars }}
            - {name: {{ $name }}, value: {{ $value }}}
            {{- end }}
          readinessProbe:
            exec:
              command: [sh, -ec, curl --insecure --fail $CONSUL_HTTP_ADDR/v1/status/leader]
          lifecycle:
            preStop:
              exec:
                command: [sh, -ec, consul logout -token-file=token]
          volumeMounts:
            - {name: consul-ca-cert, mountPath: /consul/tls/ca}
            - {name: consul-{{ $role }}-cert, mountPath: /consul/tls/{{ $role }}}
      volumes:
        - name: consul-ca-cert
          secret:
            secretName: {{ $.Values.global.tls.caCert.secretName }}
            items: [{key: {{ $.Values.global.tls.caCert.secretKey }}, path: tls.crt}]
        {{- if eq $role "client" }}
        - {name: consul-client-cert, emptyDir: {}}
        - {name: consul-ca-key, secret: {secretName: consul-ca-key}}
        {{- else }}
        - {name: consul-server-cert, secret: {secretName: {{ $values.serverCert.secretName }}}}
        {{- end }}
{{- end }}

{{- range list "connect-injector" "controller" "sync-catalog" "client-snapshot-agent" "mesh-gateway" "ingress-gateway" "terminating-gateway" "api-gateway-controller" "webhook-cert-manager" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: consul-{{ . }}
  labels: {component: {{ . }}}
spec:
  template:
    metadata:
      labels: {chart: consul-helm}
    spec:
      containers:
        - name: {{ . }}
          image: consul
          command: [consul, catalog, datacenters]
          env:
            - {name: HOST_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: CONSUL_HTTP_ADDR, value: "https://$(HOST_IP):8501"}
{{- end }}
