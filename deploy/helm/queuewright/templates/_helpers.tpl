{{- define "queuewright.name" -}}
{{ ternary .Release.Name (printf "%s-queuewright" .Release.Name) (contains "queuewright" .Release.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "queuewright.selector" -}}
app.kubernetes.io/name: queuewright
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "queuewright.labels" -}}
{{ include "queuewright.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "queuewright.metadata" -}}
name: {{ include "queuewright.name" . }}
namespace: {{ .Release.Namespace }}
labels: {{- include "queuewright.labels" . | nindent 2 }}
{{- end }}
