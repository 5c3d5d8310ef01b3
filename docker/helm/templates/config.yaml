{{- with .Values.config.text }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "reviewbot.metadata" (dict "root" $ "part" "config") | nindent 2 }}
data:
  config.toml: {{ quote . }}
{{- end }}
