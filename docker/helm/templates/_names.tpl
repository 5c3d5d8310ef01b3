{{/* Each of these takes a dict of `root` and `part`: web, worker, flower or migration. */}}

{{- define "reviewbot.name" -}}
{{ .root.Release.Name }}-{{ .part }}
{{- end }}

{{- define "reviewbot.selector" -}}
app.kubernetes.io/name: reviewbot
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .part }}
{{- end }}

{{- define "reviewbot.labels" -}}
{{ include "reviewbot.selector" . }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "reviewbot.metadata" -}}
name: {{ include "reviewbot.name" . }}
labels: {{- include "reviewbot.labels" . | nindent 2 }}
{{- end }}

{{- define "reviewbot.account" -}}
{{- $account := .root.Values.serviceAccount -}}
{{ $account.name | default (ternary (include "reviewbot.name" .) "default" $account.create) | quote }}
{{- end }}
