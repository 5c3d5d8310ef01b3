{{- if .Values.serviceAccount.create }}
{{- $part := dict "root" . "part" "worker" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "reviewbot.account" $part }}
  labels: {{- include "reviewbot.labels" $part | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
