{{/*
The CRDs sit in crds/, so that Helm never deletes them, and with them every KMSKey. `helm upgrade`
never updates them either. These templates find the ones that the cluster has too old, for NOTES.txt.
*/}}

{{/* Prints something if the second schema lacks a field of the first. Takes (list WANTED STORED). */}}
{{- define "kms-issuer.prunesFields" -}}
{{- $stored := last . -}}
{{- range $field, $schema := (first .).properties -}}
  {{- with get ($stored.properties | default dict) $field -}}
    {{- include "kms-issuer.prunesFields" (list $schema .) -}}
  {{- else -}}
    {{- $field -}}
  {{- end -}}
{{- end -}}
{{- with (first .).items -}}
  {{- include "kms-issuer.prunesFields" (list . ($stored.items | default dict)) -}}
{{- end -}}
{{- end -}}

{{/* One line for each CRD that is missing or would prune a field; nothing without a cluster. */}}
{{- define "kms-issuer.outdatedCRDs" -}}
{{- if lookup "v1" "Namespace" "" "kube-system" -}}
{{- range $path, $_ := .Files.Glob "crds/*.yaml" -}}
  {{- $wanted := $.Files.Get $path | fromYaml -}}
  {{- $stored := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $wanted.metadata.name -}}
  {{- if not $stored -}}
    {{- printf "\n  %s is missing" $wanted.metadata.name -}}
  {{- else if include "kms-issuer.prunesFields" (list (first $wanted.spec.versions).schema.openAPIV3Schema (first $stored.spec.versions).schema.openAPIV3Schema) -}}
    {{- printf "\n  %s would drop fields of this version" $wanted.metadata.name -}}
  {{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
