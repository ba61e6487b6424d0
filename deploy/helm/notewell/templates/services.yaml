{{- range $name := list "gateway" "recall" }}
{{- $labels := include "notewell.labels" (dict "root" $ "name" $name) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports: [{name: http, port: 8420, targetPort: http}]
{{- end }}
