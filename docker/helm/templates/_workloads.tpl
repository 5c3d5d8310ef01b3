{{/* Like the pod, it ends inside the container. */}}
{{- define "reviewbot.deployment" -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "reviewbot.metadata" . | nindent 2 }}
spec:
  replicas: {{ dig "replicas" 1 (get .root.Values .part) }}
  selector:
    matchLabels: {{- include "reviewbot.selector" . | nindent 6 }}
  template: {{- include "reviewbot.pod" . | nindent 4 }}
{{- end }}

{{/* A part that listens on `port`, and answers `health` when it is ready. */}}
{{- define "reviewbot.server" -}}
apiVersion: v1
kind: Service
metadata: {{- include "reviewbot.metadata" . | nindent 2 }}
spec:
  selector: {{- include "reviewbot.selector" . | nindent 4 }}
  ports: [{name: http, port: {{ .port }}, targetPort: http}]
---
{{ include "reviewbot.deployment" . }}
          command: [reviewbot, {{ .command }}, --host, 0.0.0.0, --port, "{{ .port }}"]
          ports: [{name: http, containerPort: {{ .port }}}]
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: {{ .health }}, port: http}
            timeoutSeconds: 8
          # It leaves the database out, since a restart would not mend that.
          livenessProbe:
            tcpSocket: {port: http}
            timeoutSeconds: 8
{{- end }}
