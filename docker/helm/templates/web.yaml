{{ include "reviewbot.server" (dict "root" . "part" "web" "command" "serve" "port" 8000 "health" "/healthz") }}
          # Requests still arrive while the pod leaves the Service, and a forge does not send an event twice.
          lifecycle:
            preStop:
              exec: {command: [sleep, "10"]}
