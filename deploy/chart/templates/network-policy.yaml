{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "tercet.metadata" $ | nindent 2 }}
spec:
  podSelector:
    {{- include "tercet.selector" $ | nindent 4 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: http, protocol: TCP}]
      {{- with .httpFrom }}
      from: {{ toJson . }}
      {{- end }}
    - ports: [{port: metrics, protocol: TCP}]
      from: {{ .metricsFrom | default (list (dict "podSelector" dict)) | toJson }}
  {{- with .egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
