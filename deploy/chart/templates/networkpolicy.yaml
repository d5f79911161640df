{{- if (.Values.networkPolicy).enable }}
{{- $policy := .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "kms-issuer.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kms-issuer.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # Ports are numbers, since not every network plugin resolves names.
  ingress:
    # No selector can name the kubelet, the API server, or a verifier outside the cluster.
    - ports:
        - {protocol: TCP, port: {{ include "kms-issuer.port" .Values.args.healthProbeBindAddress }}}
        {{- if (.Values.consulWebhook).enable }}
        - {protocol: TCP, port: {{ .Values.consulWebhook.port | default 9443 }}}
        {{- end }}
        {{- if (.Values.public).enable }}
        - {protocol: TCP, port: {{ .Values.public.port | default 8082 }}}
        {{- end }}
    {{- with include "kms-issuer.port" .Values.args.metricsBindAddress }}
    - ports:
        - {protocol: TCP, port: {{ $.Values.enableMetricsRbacProxy | ternary 8443 . }}}
      {{- with $policy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
  egress:
    {{- with $policy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    # DNS, whose pods listen on 5353 on OpenShift.
    - ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
        - {protocol: UDP, port: 5353}
        - {protocol: TCP, port: 5353}
    # The API server, KMS and STS.
    - ports:
        - {protocol: TCP, port: 443}
        - {protocol: TCP, port: 6443}
    # The EKS Pod Identity agent, then instance metadata.
    - ports:
        - {protocol: TCP, port: 80}
      to:
        - ipBlock: {cidr: 169.254.170.23/32}
        - ipBlock: {cidr: "fd00:ec2::23/128"}
        - ipBlock: {cidr: 169.254.169.254/32}
        - ipBlock: {cidr: "fd00:ec2::254/128"}
    {{- end }}
    {{- with $policy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- if and (not $policy.egress) (.Capabilities.APIVersions.Has "cilium.io/v2/CiliumNetworkPolicy") }}
---
# To Cilium the EKS Pod Identity agent is the host, which no ipBlock matches.
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  {{- include "kms-issuer.metadata" (list . "") | nindent 2 }}
spec:
  endpointSelector:
    matchLabels:
      {{- include "kms-issuer.selector" . | nindent 6 }}
  egress:
    - toEntities: [host]
      toPorts:
        - ports: [{protocol: TCP, port: "80"}]
{{- end }}
{{- end }}
