{{- /*
As templates, the CRDs are updated by `helm upgrade`. Helm must never delete them, since every KMSKey would go too.
Helm's marks of ownership are spelt out so that applying this file by hand gives it CRDs that it did not install.
*/}}
{{- define "kms-issuer.crdMetadata" }}
metadata:
  labels:
    app.kubernetes.io/managed-by: Helm
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    meta.helm.sh/release-name: {{ quote .Release.Name }}
    meta.helm.sh/release-namespace: {{ quote .Release.Namespace }}
{{ end }}
{{- if ne (toString (.Values.crds).enable) "false" }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{ $.Files.Get $path | replace "\nmetadata:\n" (include "kms-issuer.crdMetadata" $) }}
{{- end }}
{{- end }}
