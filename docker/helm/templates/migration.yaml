{{- /* A hook runs before the chart's account and ConfigMap exist, so it uses neither. */}}
{{- $part := dict "root" . "part" "migration" -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "reviewbot.metadata" $part | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # A failed job stays until the next attempt, for its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: {{ int .Values.migration.deadlineSeconds }}
  template: {{- include "reviewbot.pod" $part | nindent 4 }}
          command: [reviewbot, db, upgrade]
