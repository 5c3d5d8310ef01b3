{{- if .Values.flower.enabled }}
{{- if not .Values.flower.secrets }}{{ fail "flower.secrets must name a Secret with the key REVIEWBOT_FLOWER_LOGIN." }}{{ end }}
{{ include "reviewbot.server" (dict "root" . "part" "flower" "command" "flower" "port" 5555 "health" "/healthcheck") }}
{{- end }}
