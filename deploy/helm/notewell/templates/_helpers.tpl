{{- define "notewell.labels" -}}
app.kubernetes.io/name: notewell
app.kubernetes.io/instance: {{ .root.Release.Name }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{/* The pod that every service and the migration job share. Its one container stays open for more fields. */}}
{{- define "notewell.pod" -}}
{{- $values := .Values -}}
# Kubernetes would otherwise set NOTEWELL_* variables for each Service of a release named notewell.
enableServiceLinks: false
automountServiceAccountToken: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  seccompProfile: {type: RuntimeDefault}
volumes:
  - {name: tmp, emptyDir: {}}
  {{- with $values.tlsSecret }}
  - {name: tls, secret: {secretName: {{ . | quote }}}}
  {{- end }}
containers:
  - name: notewell
    image: "{{ $values.image.repository }}:{{ $values.image.tag | default .Chart.AppVersion }}"
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      {{- if $values.tlsSecret }}
      - {name: tls, mountPath: /etc/notewell/tls, readOnly: true}
      {{- end }}
    envFrom:
      - secretRef: {name: {{ required "existingSecret is required" $values.existingSecret | quote }}}
    env:
      - {name: NOTEWELL_KAFKA_BROKERS, value: {{ required "kafka.brokers is required" $values.kafka.brokers | quote }}}
      - {name: NOTEWELL_KAFKA_PARTITIONS, value: {{ $values.kafka.partitions | quote }}}
      - {name: NOTEWELL_TOPIC_PREFIX, value: {{ $values.kafka.topicPrefix | quote }}}
      - {name: NOTEWELL_QDRANT_URL, value: {{ required "qdrantUrl is required" $values.qdrantUrl | quote }}}
      - {name: NOTEWELL_RECALL_URL, value: "http://{{ .Release.Name }}-recall:8420"}
      {{- range $name, $value := $values.env }}
      - {name: {{ $name | quote }}, value: {{ $value | quote }}}
      {{- end }}
{{- end }}
