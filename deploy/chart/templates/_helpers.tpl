{{- define "tercet.metadata" -}}
name: tercet
namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{- define "tercet.selector" -}}
matchLabels:
  app.kubernetes.io/name: tercet
{{- end }}

{{- /* Takes (list TARGET FIELDS). Lists are appended to, maps are merged, and what is empty is left out. */}}
{{- define "tercet.add" }}
  {{- $target := first . }}
  {{- range $key, $value := last . }}
    {{- if not $value }}
    {{- else if kindIs "slice" $value }}
      {{- $_ := set $target $key (concat (get $target $key | default list) $value) }}
    {{- else if kindIs "map" $value }}
      {{- $_ := set $target $key (mergeOverwrite (get $target $key | default dict) $value) }}
    {{- else }}
      {{- $_ := set $target $key $value }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* Takes (list DEPLOYMENT $), and sets the values in it. */}}
{{- define "tercet.deployment" }}
  {{- $deployment := first . }}
  {{- $values := (last .).Values }}
  {{- $template := $deployment.spec.template }}
  {{- $container := first $template.spec.containers }}

  {{- $repository := required "Set image.repository. No image is published: docs/install.md says how to build one." $values.image.repository }}
  {{- $_ := set $container "image" (printf "%s:%s" $repository ($values.image.tag | default (last .).Chart.AppVersion)) }}
  {{- $_ := set $deployment.spec "replicas" $values.replicas }}

  {{- $isBehindProxy := or $values.ingress.enabled $values.httpRoute.enabled }}
  {{- if kindIs "bool" $values.insecure | ternary $values.insecure $isBehindProxy }}
    {{- include "tercet.add" (list $container (dict "args" (list "--insecure"))) }}
  {{- end }}
  {{- include "tercet.add" (list $container (dict "args" $values.extraArgs)) }}
  {{- include "tercet.add" (list $container (pick $values "resources" "env" "envFrom" "volumeMounts")) }}
  {{- include "tercet.add" (list $template.metadata (dict "annotations" $values.podAnnotations "labels" $values.podLabels)) }}
  {{- include "tercet.add" (list $template.spec (pick $values "imagePullSecrets" "volumes" "nodeSelector" "tolerations" "affinity" "priorityClassName")) }}
  {{- if $values.plugins.sidecars }}{{ include "tercet.plugins" (list $deployment $values.plugins) }}{{ end }}
{{- end }}
