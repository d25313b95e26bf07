apiVersion: v1
kind: ConfigMap
metadata: {{- include "queuewright.metadata" . | nindent 2 }}
data:
  queuewright.toml: |
    # Written by Helm.
    {{- with .Values.publicUrl }}
    public_url = {{ toJson . }}
    {{- end }}
    {{- .Values.config | nindent 4 }}
    {{- range $name, $keys := .Values.yunikorn }}
    {{- if $keys }}

    [clusters.{{ toJson $name }}]
    scheduler = "yunikorn"
    {{- range $key, $value := $keys }}
    {{ $key }} = {{ toJson $value }}
    {{- end }}
    {{- end }}
    {{- end }}
