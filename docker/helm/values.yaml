# docs/kubernetes.md shows an installation. Each Secret and ConfigMap named here must exist before it.

# Required: your build of docker/Dockerfile, with its tag or digest.
image: ""
imagePullPolicy: IfNotPresent
# Names of Secrets.
imagePullSecrets: []

# Required: a Secret with the keys REVIEWBOT_DATABASE_URL (PostgreSQL) and REVIEWBOT_BROKER_URL.
connectionSecret: ""

# Variables for the service and the workers. A list or a map is passed as JSON. Secrets are refused here.
env:
  # A stopping pod gets this long and 30 seconds more.
  REVIEWBOT_DRAIN_SECONDS: 300
# Names of Secrets whose keys become variables in both, such as the forge's token.
secrets: []
# More files for both, such as standards or an App's key, in Kubernetes' own form.
volumes: []
volumeMounts: []

# The operator's file: its text, or a ConfigMap of yours with the key config.toml.
config:
  text: ""
  configMap: ""

# A ConfigMap with private certificate authorities as PEM. Every pod has them at /etc/reviewbot/certificates/ca.pem.
certificates:
  configMap: ""
  key: ca.crt

# The workers' account. Only they call a model, so only they get the cloud's credentials.
serviceAccount:
  create: true
  # Default: the workers' own name. With `create: false`, an account of yours.
  name: ""
  annotations: {}

# Each of the four parts below also takes env, secrets, volumes, volumeMounts, resources, podLabels,
# podAnnotations, nodeSelector, tolerations and affinity.
web:
  replicas: 1
  # For the webhook's secret and the dashboard's sign-in.
  secrets: []
  resources:
    requests: {cpu: 100m, memory: 256Mi}

worker:
  replicas: 2
  # For the model's key and headers.
  secrets: []
  resources:
    requests: {cpu: 500m, memory: 1Gi}

flower:
  enabled: false
  # One of them must have the key REVIEWBOT_FLOWER_LOGIN.
  secrets: []

migration:
  # The job fails after this long, as it must if its pod cannot start.
  deadlineSeconds: 1800
