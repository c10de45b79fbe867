{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "Set ingress.host to the name at which Tercet is reached." .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "tercet.metadata" $ | nindent 2 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .tlsSecretName }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: tercet
                port:
                  name: http
{{- end }}
{{- end }}
