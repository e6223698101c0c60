{{- if .Values.services.console.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "pagewarden.metadata" (list . "console") | nindent 2 }}
spec:
  selector:
    {{- include "pagewarden.selector" (list . "console") | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
{{- if .Values.ingress.enabled }}
{{- $host := required "ingress.host is needed for an Ingress" .Values.ingress.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "pagewarden.metadata" (list . "console") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - {hosts: [{{ quote $host }}], secretName: {{ quote . }}}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "pagewarden.name" . }}-console
                port: {name: http}
{{- end }}
{{- else if .Values.ingress.enabled }}
{{- fail "an Ingress needs services.console.enabled" }}
{{- end }}
