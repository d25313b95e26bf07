apiVersion: v1
kind: ServiceAccount
metadata: {{- include "queuewright.metadata" . | nindent 2 }}
{{- range $keys := .Values.yunikorn }}
{{- if $keys }}
{{- /* Consoles in several namespaces may watch one scheduler. */}}
{{- $name := printf "%s-%s" $.Release.Namespace (include "queuewright.name" $) }}
{{- $rules := ($.Files.Get "role.json" | fromJson).rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ required "each of .Values.yunikorn needs a namespace" $keys.namespace }}
  labels: {{- include "queuewright.labels" $ | nindent 4 }}
{{- /* The first rule is the one that reads. */}}
rules: {{- ternary (slice $rules 0 1) $rules (eq (toString $keys.observe_only) "true") | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ $keys.namespace }}
  labels: {{- include "queuewright.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "queuewright.name" $ }}
    namespace: {{ $.Release.Namespace }}
{{- end }}
{{- end }}
