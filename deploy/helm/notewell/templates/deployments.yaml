{{- range $name, $service := .Values.services }}
{{- $labels := include "notewell.labels" (dict "root" $ "name" $name) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not (and $.Values.autoscaling.enabled $service.scalesOn) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8420"}
    spec: {{- include "notewell.pod" $ | nindent 6 }}
          args: [run, {{ $name }}]
          ports: [{name: http, containerPort: 8420}]
          resources: {{- toYaml $service.resources | nindent 12 }}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 90}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
{{- end }}
