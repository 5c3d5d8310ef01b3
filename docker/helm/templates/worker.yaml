{{ include "reviewbot.deployment" (dict "root" . "part" "worker") }}
          command: [reviewbot, worker]
          # No liveness probe: a worker exits if Celery dies, and waits out a database's outage.
          readinessProbe:
            exec: {command: [python, -m, reviewbot.worker.probe]}
            periodSeconds: 20
            timeoutSeconds: 15
