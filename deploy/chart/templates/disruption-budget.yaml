{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tercet.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    {{- include "tercet.selector" . | nindent 4 }}
{{- end }}
