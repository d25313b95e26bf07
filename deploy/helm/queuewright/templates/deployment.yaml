apiVersion: apps/v1
kind: Deployment
metadata: {{- include "queuewright.metadata" . | nindent 2 }}
spec:
  # A data directory takes one server at a time.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "queuewright.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "queuewright.labels" . | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      serviceAccountName: {{ include "queuewright.name" . }}
      # A service named like the console would otherwise set QUEUEWRIGHT_* variables.
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      imagePullSecrets: {{- toYaml .Values.image.pullSecrets | nindent 8 }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
      containers:
        - name: queuewright
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - name: QUEUEWRIGHT_CONFIG
              value: /etc/queuewright/queuewright.toml
            {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/queuewright, readOnly: true}
            {{- if .Values.secret }}
            - {name: secrets, mountPath: /etc/queuewright-secrets, readOnly: true}
            {{- end }}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "queuewright.name" .) }}
        - name: tmp
          emptyDir: {}
        - name: config
          configMap:
            name: {{ include "queuewright.name" . }}
        {{- with .Values.secret }}
        - name: secrets
          secret:
            secretName: {{ . }}
        {{- end }}
