{{- with .Values.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tercet.metadata" $ | nindent 2 }}
  labels: {{ toJson .labels }}
spec:
  selector:
    {{- include "tercet.selector" $ | nindent 4 }}
  endpoints:
    - port: metrics
      interval: {{ quote .interval }}
      # So that "namespace" stays the Application's.
      honorLabels: true
{{- end }}
{{- end }}

{{- with .Values.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "tercet.metadata" $ | nindent 2 }}
  labels: {{ toJson .labels }}
spec:
  {{- /* A Tercet in another namespace must not hide that this one is down. */}}
  {{- $own := printf "absent(tercet_shards_led{namespace=%q})" $.Release.Namespace }}
  {{- $.Files.Get "monitoring/alerts.yaml" | replace "absent(tercet_shards_led)" $own | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}

{{- with .Values.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tercet-dashboard
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{ toJson .labels }}
data:
  tercet.json: {{ $.Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
{{- end }}
