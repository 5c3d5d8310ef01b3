{{/* A part's pod. It ends inside the container, so that the caller can add the command and the probes. */}}
{{- define "reviewbot.pod" -}}
{{- $values := .root.Values }}
{{- $own := get $values .part }}
{{- $reviews := has .part (list "web" "worker") }}
{{- $shared := ternary $values dict $reviews }}
{{- $env := dict }}
{{- $config := "" }}
{{- if $reviews }}
  {{- $config = $values.config.configMap }}
  {{- if $values.config.text }}
    {{- if $config }}{{ fail "Give config.text or config.configMap, not both." }}{{ end }}
    {{- $config = include "reviewbot.name" (dict "root" .root "part" "config") }}
  {{- end }}
{{- end }}
{{- if $config }}{{ $_ := set $env "REVIEWBOT_CONFIG" "/etc/reviewbot/config/config.toml" }}{{ end }}
{{- /* REQUESTS_CA_BUNDLE would take the public authorities away from the clouds' sign-in. */}}
{{- if $values.certificates.configMap }}{{ $_ := set $env "SSL_CERT_FILE" "/etc/reviewbot/certificates/ca.pem" }}{{ end }}
{{- range list $shared.env $own.env }}
  {{- range $name, $value := . }}{{ $_ := set $env $name $value }}{{ end }}
{{- end -}}
metadata:
  labels:
    {{- include "reviewbot.labels" . | nindent 4 }}
    {{- with $own.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with $own.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  # A Service named reviewbot-something would add variables that read as settings.
  enableServiceLinks: false
  automountServiceAccountToken: false
  # The pause container then reaps the processes that a killed git leaves.
  shareProcessNamespace: true
  {{- if eq .part "worker" }}
  serviceAccountName: {{ include "reviewbot.account" . }}
  {{- end }}
  {{- if eq .part "migration" }}
  restartPolicy: Never
  {{- end }}
  {{- if $reviews }}
  {{- $drain := toJson $env.REVIEWBOT_DRAIN_SECONDS | trimAll "\"" }}
  {{- if not (regexMatch `^\d+(\.\d+)?$` $drain) }}{{ fail "env.REVIEWBOT_DRAIN_SECONDS must be a number of seconds." }}{{ end }}
  terminationGracePeriodSeconds: {{ add (ceil $drain) 30 }}
  {{- end }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
  {{- with $values.imagePullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with pick $own "nodeSelector" "tolerations" "affinity" }}{{ toYaml . | nindent 2 }}{{ end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    - {name: home, emptyDir: {}}
    - {name: cache, emptyDir: {}}
    {{- with $config }}
    - name: config
      configMap:
        name: {{ quote . }}
        items: [{key: config.toml, path: config.toml}]
    {{- end }}
    {{- with $values.certificates.configMap }}
    - name: certificates
      configMap:
        name: {{ quote . }}
        items: [{key: {{ quote $values.certificates.key }}, path: ca.pem}]
    {{- end }}
    {{- with concat ($shared.volumes | default list) ($own.volumes | default list) }}{{ toYaml . | nindent 4 }}{{ end }}
  containers:
    - name: {{ .part }}
      image: {{ quote $values.image }}
      imagePullPolicy: {{ $values.imagePullPolicy }}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      {{- with $own.resources }}
      resources: {{- toYaml . | nindent 8 }}
      {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: home, mountPath: /home/reviewbot}
        - {name: cache, mountPath: /var/cache/reviewbot}
        {{- if $config }}
        # A whole folder, since a subPath would never show an edit.
        - {name: config, mountPath: /etc/reviewbot/config, readOnly: true}
        {{- end }}
        {{- if $values.certificates.configMap }}
        - {name: certificates, mountPath: /etc/reviewbot/certificates, readOnly: true}
        {{- end }}
        {{- with concat ($shared.volumeMounts | default list) ($own.volumeMounts | default list) }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- with concat ($shared.secrets | default list) ($own.secrets | default list) }}
      envFrom:
        {{- range . }}
        - secretRef: {name: {{ quote . }}}
        {{- end }}
      {{- end }}
      env:
        {{- range list "REVIEWBOT_DATABASE_URL" "REVIEWBOT_BROKER_URL" }}
        - name: {{ . }}
          valueFrom:
            secretKeyRef: {name: {{ quote $values.connectionSecret }}, key: {{ . }}}
        {{- end }}
        {{- range $name, $value := $env }}
        {{- if not (kindIs "invalid" $value) }}
        {{- include "reviewbot.variable" (dict "name" $name "value" $value) | nindent 8 }}
        {{- end }}
        {{- end }}
{{- end }}

{{- define "reviewbot.variable" -}}
{{- if regexMatch `(?i)_(KEY|TOKEN|TOKEN_BEDROCK|SECRET|PASSWORD|LOGIN|HEADERS|SIGN_IN|DATABASE_URL|BROKER_URL)$` .name }}
  {{- fail (printf "%s is a secret. Put it in a Secret, and name that in `secrets` or `connectionSecret`." .name) }}
{{- end }}
{{- $text := ternary (toString .value) (toJson .value) (kindIs "string" .value) }}
{{- if and (has .name (list "REVIEWBOT_FORGES" "REVIEWBOT_PROVIDERS")) (regexMatch `"(key|headers|token|app_key|webhook_secret|webhook_signing_token)"\s*:\s*["{]` $text) }}
  {{- fail (printf "%s holds a secret. Name a variable in its place, as in key_variable, or put all of it in a Secret." .name) }}
{{- end -}}
- name: {{ quote .name }}
  {{- /* Kubernetes would expand $(NAME), and reads $$ as $. */}}
  value: {{ $text | replace "$" "$$" | quote }}
{{- end }}
