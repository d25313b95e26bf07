image:
  # Build it from the Dockerfile, and push it to a registry of yours.
  repository: queuewright
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Where people reach the console, with its path prefix if it has one.
publicUrl: ""

# YuniKorns in this Kubernetes cluster, by the name that the console shows. Each gets an entry in queuewright.toml
# with these keys, and a Role in its namespace. Set one to null to leave it out.
yunikorn:
  yunikorn:
    namespace: yunikorn
    url: http://yunikorn-service.yunikorn:9080

# Tables to add to queuewright.toml, such as [oidc] and other clusters. An edit needs no restart.
config: ""

# The name of a Secret whose keys appear as files in /etc/queuewright-secrets.
secret: ""

persistence:
  # SQLite needs a block device: do not use NFS.
  storageClass: ""
  size: 5Gi
  existingClaim: ""

service:
  type: ClusterIP
  port: 80

# Serves the host and path of publicUrl.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 2Gi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault

env: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
