apiVersion: v1
kind: Service
metadata: {{- include "queuewright.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "queuewright.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
{{- if .Values.ingress.enabled }}
{{- $url := required "an ingress needs .Values.publicUrl" .Values.publicUrl | urlParse }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "queuewright.metadata" . | nindent 2 }}
  annotations: {{- toYaml .Values.ingress.annotations | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ $url.hostname | quote }}]
      secretName: {{ . }}
  {{- end }}
  rules:
    - host: {{ $url.hostname | quote }}
      http:
        paths:
          - path: {{ $url.path | default "/" }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "queuewright.name" . }}
                port:
                  name: http
{{- end }}
