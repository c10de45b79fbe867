{{- /* The objects of "tercet install", which base.json holds, with the values set in them. */}}
{{- $values := .Values }}
{{- $base := .Files.Get "base.json" | replace "release-namespace" .Release.Namespace | fromJson }}
{{- range $object := $base.controller }}
  {{- if eq .kind "Deployment" }}
    {{- include "tercet.deployment" (list $object $) }}
  {{- else if eq .kind "ServiceAccount" }}
    {{- include "tercet.add" (list .metadata $values.serviceAccount) }}
  {{- else if and (eq .kind "Service") (eq .metadata.name "tercet") }}
    {{- include "tercet.add" (list .metadata (pick $values.service "annotations")) }}
    {{- if ne $values.service.type "ClusterIP" }}{{ $_ := set .spec "type" $values.service.type }}{{ end }}
  {{- end }}
  {{- if or (ne .kind "ClusterRoleBinding") $values.clusterAdmin }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}

{{- /*
Created once and then let go, so that no upgrade widens a project that was narrowed. Only a lookup that finds
something shows that the cluster is being asked: to "helm template", every project seems to be missing.
*/}}
{{- if and $values.defaultProject .Release.IsInstall (lookup "v1" "Namespace" "" "kube-system") }}
  {{- with $base.project }}
    {{- if not (lookup .apiVersion .kind .metadata.namespace .metadata.name) }}
      {{- $_ := set .metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml . }}
    {{- end }}
  {{- end }}
{{- end }}
