# Whoever may view a namespace may read our kinds in it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "kms-issuer.clusterMetadata" (list . "-view") | nindent 2 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsissuers, kmsclusterissuers, kmskeys, kmsrevocations]
    verbs: [get, list, watch]
{{- $rbac := .Values.rbac | default dict }}
{{- with hasKey $rbac "clusterIssuerReaders" | ternary $rbac.clusterIssuerReaders (list "system:authenticated") }}
---
# A RoleBinding cannot reach a KMSClusterIssuer, and its policy says which names a team may ask for.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "kms-issuer.clusterMetadata" (list $ "-cluster-issuer-reader") | nindent 2 }}
rules:
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsclusterissuers]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "kms-issuer.clusterMetadata" (list $ "-cluster-issuer-reader") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "kms-issuer.fullname" $ }}-cluster-issuer-reader
subjects:
  {{- range . }}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ toJson . }}}
  {{- end }}
{{- end }}
