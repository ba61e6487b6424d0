{{- range $name, $service := .Values.services }}
{{- if and $.Values.autoscaling.enabled $service.scalesOn }}
{{- $topic := print $.Values.kafka.topicPrefix $service.scalesOn }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- include "notewell.labels" (dict "root" $ "name" $name) | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $.Release.Name }}-{{ $name }}}
  minReplicaCount: {{ $service.replicas }}
  # A replica beyond the number of partitions would be idle.
  maxReplicaCount: {{ $.Values.kafka.partitions }}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ $.Values.kafka.brokers | quote }}
        topic: {{ $topic | quote }}
        consumerGroup: "{{ $topic }}.{{ $name }}"
        lagThreshold: {{ $.Values.autoscaling.lagPerReplica | quote }}
        offsetResetPolicy: earliest
      {{- with $.Values.autoscaling.authenticationRef }}
      authenticationRef: {name: {{ . | quote }}}
      {{- end }}
{{- end }}
{{- end }}
