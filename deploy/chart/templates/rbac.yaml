apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "kms-issuer.clusterMetadata" (list . "-manager-role") | nindent 2 }}
rules:
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsissuers, kmsclusterissuers]
    verbs: [get, list, watch]
  # patch is for the finalizer.
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmskeys]
    verbs: [get, list, watch, patch]
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsrevocations]
    verbs: [list, watch]
  - apiGroups: [cert-manager.skyscanner.net]
    resources: [kmsissuers/status, kmsclusterissuers/status, kmskeys/status, kmsrevocations/status]
    verbs: [patch]
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests]
    verbs: [list, watch]
  - apiGroups: [cert-manager.io]
    resources: [certificaterequests/status]
    verbs: [patch]
  # status.certificates and rotation.retireAfter.
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [list, watch]
  # To have untrusted and revoked Certificates issued again, and with reissue the outdated ones.
  - apiGroups: [cert-manager.io]
    resources: [certificates/status]
    verbs: [patch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests, podcertificaterequests]
    verbs: [list, watch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests/status, podcertificaterequests/status]
    verbs: [patch]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    resourceNames:
      - kmsissuers.cert-manager.skyscanner.net/*
      - kmsclusterissuers.cert-manager.skyscanner.net/*
    verbs: [sign]
  # trustBundle.clusterTrustBundle. One is deleted only when its last root is distrusted.
  - apiGroups: [certificates.k8s.io]
    resources: [clustertrustbundles]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    resourceNames: [kmsclusterissuers.cert-manager.skyscanner.net/*]
    verbs: [attest]
  # Asks whether the author of a CertificateSigningRequest may use a namespaced issuer.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # policy.namespaceSelector and crl.namespaceSelector. Only their metadata is read, and only once an issuer has one.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  {{- if not (.Values.rbac).namespaces }}
  {{- include "kms-issuer.dataRules" . | nindent 2 }}
  {{- end }}
  # Notices CRDs that are too old.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - kmsissuers.cert-manager.skyscanner.net
      - kmsclusterissuers.cert-manager.skyscanner.net
      - kmskeys.cert-manager.skyscanner.net
      - kmsrevocations.cert-manager.skyscanner.net
    verbs: [get]
---
{{ include "kms-issuer.binding" (list . "ClusterRole" "-manager-role") }}
{{- range $namespace := include "kms-issuer.confinedTo" . | splitList "," | compact }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ toYaml $namespace }}
  {{- include "kms-issuer.clusterMetadata" (list $ "-data-role") | nindent 2 }}
rules:
  {{- include "kms-issuer.dataRules" $ | nindent 2 }}
  {{- if ($.Values.consulWebhook).enable }}
  {{- include "kms-issuer.consulDataRules" $ | nindent 2 }}
  {{- end }}
---
{{ include "kms-issuer.binding" (list $ "Role" "-data-role" $namespace) }}
{{- end }}
{{- $home := include "kms-issuer.clusterResourceNamespace" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: {{ toYaml $home }}
  {{- include "kms-issuer.clusterMetadata" (list . "-keyring-role") | nindent 2 }}
rules:
  # The saved keyring of a deleted issuer, once all its certificates have ended.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [delete]
---
{{ include "kms-issuer.binding" (list . "Role" "-keyring-role" $home) }}
{{- if .Values.args.leaderElect }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "kms-issuer.metadata" (list . "-leader-election-role") | nindent 2 }}
rules:
  # RBAC cannot limit create to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [dcb53387.skyscanner.net]
    verbs: [get, update]
---
{{ include "kms-issuer.binding" (list . "Role" "-leader-election-role") }}
{{- end }}
